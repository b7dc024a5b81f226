#include "import/autoconf/mark_places.hpp"

#include <set>

namespace kfeat {
namespace {

bool uses_parameters(const M4Call& call) {
  return contains_any(call.arguments, {"$1", "$2", "$3", "$4", "$@"});
}

}  // namespace

MarkPlaces::MarkPlaces(const Project& project, const Strings& unnamed)
    : shown_root_(project.shown_root) {
  for (const auto& name : project.files) {
    const M4File& file = files_.emplace(name, read_input(project.root / name)).first->second;
    for (const auto line : lines(file.code)) lines_[name].emplace_back(line);
    unnamed_calls_[name] = file.calls(unnamed);
  }
}

std::string MarkPlaces::place(const std::string& file, size_t line) const {
  return fmt::format("{}:{}", (shown_root_ / file).lexically_normal().string(), line);
}

std::vector<MarkPlaces::Location> MarkPlaces::callers_in_project(const Mark& mark) const {
  std::vector<Location> found;
  for (const auto& caller : mark.callers) {
    const size_t colon = std::min(caller.rfind(':'), caller.size() - 1);
    const std::string file = fs::path(caller.substr(0, colon)).lexically_normal();
    const auto line = static_cast<size_t>(parse_integer(caller.substr(colon + 1)).value_or(0));
    if (lines_.contains(file) && line > 0) found.emplace_back(file, line);
  }
  return found;
}

std::string MarkPlaces::find(const std::vector<Location>& callers, std::string_view word) const {
  for (const auto& [file, first] : callers) {
    const Strings& all = lines_.at(file);
    for (size_t line = first; line <= all.size(); ++line) {
      if (line > first && all[line - 1].starts_with("AC_DEFUN")) break;
      if (has_whole_word(all[line - 1], word)) return place(file, line);
    }
  }
  for (const auto& [file, all] : lines_) {
    for (size_t line = 1; line <= all.size(); ++line) {
      if (has_whole_word(all[line - 1], word)) return place(file, line);
    }
  }
  return "";
}

std::string MarkPlaces::of(const Mark& mark, std::string_view word,
                           const std::string& fallback) const {
  const auto callers = callers_in_project(mark);
  std::string found = word.empty() ? "" : find(callers, word);
  // m4 may have put a prefix before an argument, as in external_$1.
  while (found.empty() && contains(word, "_")) {
    word.remove_prefix(word.find('_') + 1);
    // A single word may be any argument, so the fallback is the better guess.
    if (contains(word, "_") || fallback.empty()) found = find(callers, fmt::format("[{}]", word));
  }
  if (found.empty()) found = fallback;
  return found.empty() && !callers.empty() ? place(callers[0].first, callers[0].second) : found;
}

std::string MarkPlaces::of_next_unnamed(const Mark& mark) {
  for (const Location& caller : callers_in_project(mark)) {
    const auto& [file, first] = caller;
    const size_t last = files_.at(file).last_line_of_call(first);
    std::vector<size_t> own;
    for (const auto& call : unnamed_calls_.at(file)) {
      if (call.line >= first && call.line <= last) own.push_back(call.line);
    }
    if (!own.empty()) return place(file, own[unnamed_seen_[caller]++ % own.size()]);
  }
  return of(mark, "");
}

bool MarkPlaces::is_projects_own(const Mark& mark) const {
  return !mark.callers.empty() && !callers_in_project({.callers = {mark.callers[0]}}).empty();
}

bool MarkPlaces::is_mentioned(const M4Call& macro) const {
  for (const auto& [file, all] : lines_) {
    for (size_t line = 1; line <= all.size(); ++line) {
      if (has_whole_word(all[line - 1], macro.name) && files_.at(file).macro_at(line) != &macro)
        return true;
    }
  }
  return false;
}

// A macro that hands its own arguments to a check only helps to write checks, so it is added to
// the check macros.
void MarkPlaces::add_helpers(Strings& check_macros) const {
  for (size_t known = 0; known < check_macros.size();) {
    known = check_macros.size();
    for (const auto& [name, file] : files_) {
      for (const auto& call : file.calls(check_macros)) {
        const M4Call* owner = file.macro_at(call.line);
        if (owner != nullptr && uses_parameters(call)) append_new(check_macros, owner->name);
      }
    }
  }
}

std::vector<Check> MarkPlaces::never_expanded(const MarkedScript& marked,
                                              Strings check_macros) const {
  std::set<Location> expanded;  // Line 0 stands for a file's text outside its macros.
  std::set<std::string> expanded_names;
  for (const auto& mark : marked.marks) {
    expanded_names.insert(mark.caller_names.begin(), mark.caller_names.end());
    for (const auto& [file, line] : callers_in_project(mark))
      expanded.insert({{file, line}, {file, 0}});
  }
  add_helpers(check_macros);
  std::vector<Check> found;
  for (const auto& [name, file] : files_) {
    for (const auto& call : file.calls(check_macros)) {
      // If one macro defines another, m4 reports the inner one at the line that calls the outer. So
      // only its name shows whether it was expanded.
      const M4Call* inner = file.inner_macro_at(call.line);
      if (inner != nullptr && expanded_names.contains(inner->name)) continue;
      const M4Call* owner = inner != nullptr ? inner : file.macro_at(call.line);
      if (!expanded.emplace(name, owner == nullptr ? 0 : owner->line).second) continue;
      if (owner != nullptr &&
          (has(check_macros, owner->name) || (!owner->is_defun && is_mentioned(*owner))))
        continue;
      found.push_back({{{}, call.name, "", place(name, call.line)},
                       owner == nullptr ? "m4 never expanded it"
                                        : "m4 never expanded it, nor the rest of " + owner->name});
    }
  }
  return found;
}

}  // namespace kfeat
