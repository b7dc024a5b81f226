#include "engine/survey.hpp"

#include "engine/source.hpp"
#include "support/c_tokens.hpp"
#include "support/error.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kDefine = "#define ";
constexpr std::string_view kLastLine = "#define kfeat_surveyed";

size_t name_size(std::string_view text) {
  return static_cast<size_t>(std::find_if_not(text.begin(), text.end(), is_identifier_char) -
                             text.begin());
}

size_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

// A name in a macro's definition, and the macro.
using Uses = std::vector<std::pair<size_t, size_t>>;

// The names themselves, and the macros that lead to one of them. `uses` is sorted.
std::set<size_t> leading_to(const Tokens& names, const Uses& uses) {
  std::vector<size_t> queue;
  for (const auto name : names) queue.push_back(hash_of(name));
  std::set<size_t> found(queue.begin(), queue.end());
  for (size_t next = 0; next < queue.size(); ++next) {
    auto use = std::lower_bound(uses.begin(), uses.end(), std::pair(queue[next], size_t{0}));
    for (; use != uses.end() && use->first == queue[next]; ++use) {
      if (found.insert(use->second).second) queue.push_back(use->second);
    }
  }
  return found;
}

}  // namespace

std::string survey_source(const Strings& includes) {
  return fmt::format("{}{}\n#ifdef kfeat_surveyed\n#endif\n", fenced_include_lines(includes),
                     kLastLine);
}

Survey::Survey(std::string_view text) {
  if (text.rfind(kLastLine) == std::string_view::npos) {
    throw broken(
        "the compiler's output for the headers is cut short\nfix: see whether CC, or the disk "
        "under TMPDIR, loses what is written");
  }
  Uses uses;
  for (const auto line : lines(text)) {
    if (line.starts_with("# ")) {
      if (contains(line, "/rdma/") && contains(line, "\""))
        rdma_files_.emplace(split(line, '"')[1]);
      continue;
    }
    if (line.starts_with("#undef ")) unsettled_.emplace(trim(line.substr(7)));
    // This defines __OPTIMIZE__ in a compile, but not under -E.
    if (line.starts_with("#pragma GCC optimize")) complete_ = false;
    const size_t first = names_.size();
    for (size_t at = 0; at < line.size(); ++at) {
      const size_t size = name_size(line.substr(at));
      if (size > 0) names_.push_back(hash_of(line.substr(at, size)));
      at += size;
    }
    if (!line.starts_with(kDefine)) continue;
    define(line.substr(kDefine.size()));
    for (size_t i = first + 2; i < names_.size(); ++i)
      uses.emplace_back(names_[i], names_[first + 1]);
  }
  std::sort(uses.begin(), uses.end());
  pragmas_ = leading_to({"_Pragma"}, uses);
  lasting_ = leading_to({"_Pragma", "__COUNTER__", "extern"}, uses);
  std::sort(names_.begin(), names_.end());
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  names_.shrink_to_fit();
}

void Survey::define(std::string_view definition) {
  const std::string name(definition.substr(0, definition.find_first_of(" (")));
  const std::string_view rest = definition.substr(name.size());
  if (macros_.erase(name) > 0) unsettled_.insert(name);
  if (rest.starts_with('(')) {
    macros_.emplace(name, rest.substr(0, rest.find(')')));
  } else if (is_identifier(trim(rest))) {
    macros_.emplace(name, trim(rest));
  }
}

void Survey::settle_macros(std::string_view text) {
  macros_.clear();
  for (const auto line : lines(text)) {
    if (line.starts_with(kDefine)) define(line.substr(kDefine.size()));
  }
  unsettled_.clear();
}

bool Survey::mentions(std::string_view name) const {
  return !complete_ || std::binary_search(names_.begin(), names_.end(), hash_of(name));
}

bool Survey::may_disturb_others(const Query& query) const {
  // Such a check expands no macro: it only asks whether there is one.
  if (query.premise.role == Role::constant) return false;
  const std::set<size_t>& culprits = query.ask == Ask::expansion ? pragmas_ : lasting_;
  const std::string text = statements_of(query);
  const Tokens tokens = c_tokens(text);
  return std::any_of(tokens.begin(), tokens.end(), [&](std::string_view token) {
    // A question about a function names it without calling it, which expands no function-like
    // macro.
    const auto macro = macros_.find(token);
    const bool idle = query.premise.role == Role::function && token == query.premise.name &&
                      macro != macros_.end() && macro->second.starts_with('(');
    return !idle && culprits.contains(hash_of(token));
  });
}

std::optional<Fact> Survey::function_like_macro(std::string_view name) const {
  std::set<std::string_view> seen;
  while (seen.insert(name).second) {
    if (unsettled_.contains(name)) return std::nullopt;
    const auto found = macros_.find(name);
    if (found == macros_.end()) break;
    name = found->second;
    if (!name.starts_with('(')) continue;
    const auto [parameters, variadic] = macro_arity(name);
    return Fact{.holds = true, .parameters = parameters, .variadic = variadic};
  }
  return Fact{};
}

}  // namespace kfeat
