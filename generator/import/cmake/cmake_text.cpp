#include "import/cmake/cmake_text.hpp"

namespace kfeat {
namespace {

// The functions that do nothing but call wrappers, with variables of their own.
std::set<std::string> with_plain_callers(const std::set<std::string>& names,
                                         const WrittenFiles& files) {
  std::set<std::string> plain = with_callers(names, files);
  for (size_t known = 0; known != plain.size();) {
    known = plain.size();
    for (const auto& [file, calls] : files) {
      for (const auto& [line, call] : calls) {
        // A macro has no variables of its own.
        const std::string owner = call.name == "macro" && !call.arguments.empty()
                                      ? lower_case(call.arguments[0])
                                      : call.function;
        const bool is_local = has(words("set string list math"), call.name) &&
                              !has(call.arguments, "PARENT_SCOPE") && !has(call.arguments, "CACHE");
        if (!is_local && !plain.contains(call.name) && !names.contains(owner)) plain.erase(owner);
      }
    }
  }
  return plain;
}

}  // namespace

CMakeText::CMakeText(const Project& project, const WrittenFiles& files,
                     const std::set<std::string>& wrappers, const ProjectChecks& found) {
  const std::set<std::string> checkers = with_callers(wrappers, files);
  const std::set<std::string> plain = with_plain_callers(wrappers, files);
  for (const auto& [file, calls] : files) {
    const std::string name =
        (project.shown_root / file.lexically_relative(project.root)).lexically_normal();
    const std::string text = read_input(file);
    for (const auto line : lines(text)) lines_[name].emplace_back(line);
    for (const auto& [line, call] : calls) {
      auto own_words = identifiers_in(join(call.arguments, " "));
      if (!call.function.empty() || !checkers.contains(call.name)) {
        if (!plain.contains(call.function)) other_words_.merge(own_words);
        continue;
      }
      CheckCall check{{name, static_cast<size_t>(line), static_cast<size_t>(call.last_line),
                       "the call of " + call.name},
                      {},
                      std::move(own_words)};
      const std::string place = fmt::format("{}:{}", name, line);
      for (const auto& action : found.actions) {
        if (action.place == place) check.macros.insert(action.name());
      }
      if (check.macros.empty()) check.passage.reason = "it was not seen to define a macro";
      if (!plain.contains(call.name)) check.passage.reason = "that function does more than check";
      calls_.push_back(std::move(check));
    }
  }
}

Background CMakeText::background(const std::string& place) const {
  const auto [file, line] = split_place(place);
  if (!lines_.contains(file)) return {};
  return {"", {comment_above(lines_.at(file), line)}};
}

std::vector<Passage> CMakeText::passages(const Remainder& remainder) const {
  std::vector<Passage> found;
  found.reserve(calls_.size());
  for (const auto& call : calls_) found.push_back(call.passage);
  std::set<std::string> needed = other_words_;
  for (size_t known = 0; known != needed.size();) {
    known = needed.size();
    for (size_t i = 0; i < calls_.size(); ++i) {
      std::string& reason = found[i].reason;
      const bool is_left =
          remainder.places.contains(fmt::format("{}:{}", found[i].file, found[i].first_line));
      for (const auto& macro : calls_[i].macros) {
        if (reason.empty() && (is_left || remainder.macros.contains(macro)))
          reason = "not all of it was converted";
        if (reason.empty() && needed.contains(macro))
          reason = "a command that stays names " + macro;
      }
      if (!reason.empty()) needed.insert(calls_[i].words.begin(), calls_[i].words.end());
    }
  }
  for (auto& passage : found) {
    if (passage.reason.empty())
      passage.first_line = start_of_comment_above(lines_.at(passage.file), passage.first_line);
  }
  return found;
}

}  // namespace kfeat
