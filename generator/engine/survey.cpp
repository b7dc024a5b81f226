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

}  // namespace

std::string survey_source(const Strings& includes) {
  return fmt::format("{}{}\n", include_lines(includes), kLastLine);
}

Survey::Survey(std::string_view text) {
  if (text.rfind(kLastLine) == std::string_view::npos) {
    throw broken(
        "the compiler's output for the headers is cut short\nfix: see whether CC, or the disk "
        "under TMPDIR, loses what is written");
  }
  for (const auto line : lines(text)) {
    if (line.starts_with("# ")) {
      if (contains(line, "/rdma/") && contains(line, "\""))
        rdma_files_.emplace(split(line, '"')[1]);
      continue;
    }
    if (line.starts_with(kDefine)) define(line.substr(kDefine.size()));
    if (line.starts_with("#undef ")) unsettled_.emplace(trim(line.substr(7)));
    for (size_t at = 0; at < line.size(); ++at) {
      const size_t size = name_size(line.substr(at));
      if (size > 0) names_.push_back(std::hash<std::string_view>()(line.substr(at, size)));
      at += size;
    }
  }
  std::sort(names_.begin(), names_.end());
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  names_.shrink_to_fit();
}

void Survey::define(std::string_view definition) {
  const std::string name(definition.substr(0, name_size(definition)));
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
  return std::binary_search(names_.begin(), names_.end(), std::hash<std::string_view>()(name));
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
