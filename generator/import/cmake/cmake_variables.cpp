#include "import/cmake/cmake_variables.hpp"

namespace kfeat {
namespace {

// Most commands name their outputs somewhere among their arguments, so each plain name may be one.
Strings names_set_by(const std::string& command, const Strings& arguments) {
  if (arguments.empty() || has(words("if elseif else endif while endwhile message"), command))
    return {};
  if (has(words("set unset option foreach"), command)) return {arguments[0]};
  Strings names = arguments;
  std::erase_if(names, [](const std::string& name) { return !is_identifier(name); });
  return names;
}

bool asks_the_machine(const TracedCall& call) {
  return call.name.starts_with("find_") || call.name.starts_with("try_") ||
         (call.name.starts_with("get_") && call.name.ends_with("_property")) ||
         has(words("cmake_host_system_information site_name"), call.name) ||
         call.name.starts_with("check_") || has(words("execute_process exec_program"), call.name) ||
         (call.name == "file" && !call.arguments.empty() &&
          has(words("READ STRINGS GLOB GLOB_RECURSE"), call.arguments[0]));
}

bool sets_outer_variable(const Strings& arguments) {
  return has(arguments, "PARENT_SCOPE") || has(arguments, "CACHE") || has(arguments, "PROPAGATE");
}

// Whether running `call` may run `other`, a command of this file.
bool leads_to(const WrittenCall& call, const fs::path& file, const WrittenCall& other) {
  if (call.arguments.empty() || !other.function.empty())
    return other.function == call.name ||
           (call.name == "cmake_language" && call.arguments.size() > 1 &&
            other.function == lower_case(call.arguments[1]));
  const std::string name = fs::path(call.arguments[0]).stem();
  if (call.name == "find_package") return file.stem() == "Find" + name;
  if (call.name != "include" && call.name != "add_subdirectory") return false;
  return contains(name, "${") ||
         name == (call.name == "include" ? file : file.parent_path()).stem();
}

}  // namespace

void UnsureVariables::note_skipped(const WrittenCall& call,
                                   const std::map<std::string, std::string>& given) {
  for (const auto& name : names_set_by(call.name, call.arguments)) {
    if (!given.contains(name)) set_by_skipped_.insert(name);
  }
  if (!has(words("set unset list"), call.name)) return;
  const size_t target = call.name == "list" ? 1 : 0;
  if (target >= call.arguments.size() || !contains(call.arguments[target], "${")) return;
  const std::string& name = call.arguments[target];
  const std::pair ends(name.substr(0, name.find("${")), name.substr(name.rfind('}') + 1));
  if (ends.first.empty() && ends.second.empty() && !call.function.empty()) {
    setters_.insert(call.function);
  } else {
    name_patterns_.insert(ends);
  }
}

void UnsureVariables::note_all_skipped(const WrittenFiles& files, const std::set<WrittenLine>& ran,
                                       const std::map<std::string, std::string>& given) {
  std::vector<const WrittenCall*> skipped;
  std::set<std::string> macros;
  for (const auto& [file, calls] : files) {
    for (const auto& [line, call] : calls) {
      if (call.name == "macro" && !call.arguments.empty())
        macros.insert(lower_case(call.arguments[0]));
      if (ran.contains({file, line}) || call.conditions.empty()) continue;
      note_skipped(call, given);
      skipped.push_back(&call);
    }
  }
  std::set<const WrittenCall*> seen(skipped.begin(), skipped.end());
  while (!skipped.empty()) {
    const WrittenCall& caller = *skipped.back();
    skipped.pop_back();
    for (const auto& [file, calls] : files) {
      for (const auto& [line, call] : calls) {
        if (!leads_to(caller, file, call) || !seen.insert(&call).second) continue;
        skipped.push_back(&call);
        const bool has_own_scope = call.function.empty() ? caller.name == "add_subdirectory"
                                                         : !macros.contains(call.function);
        if (!has_own_scope || sets_outer_variable(call.arguments)) note_skipped(call, given);
      }
    }
  }
}

void UnsureVariables::note(const CallStack& stack) {
  const TracedCall& call = *stack.back();
  if (call.written == nullptr) return;
  if (setters_.contains(call.name))
    set_by_skipped_.insert(call.arguments.begin(), call.arguments.end());
  Strings read;
  bool unsure = asks_the_machine(call);
  for (const TracedCall* outer : stack) {
    if (outer->written == nullptr) continue;
    unsure = unsure || !outer->written->conditions.empty();
    append(read, outer->written->arguments);
  }
  // These also read variables by their bare names.
  if (has(words("list foreach separate_arguments"), call.name)) {
    for (const auto& name : call.arguments) read.push_back("${" + name + "}");
  }
  unsure = unsure || !first_in(read).empty();
  const bool in_function = !call.written->function.empty() && !sets_outer_variable(call.arguments);
  for (const auto& name : names_set_by(call.name, call.arguments)) {
    if (unsure) until_replaced_.try_emplace(name, in_function);
    // A function's own variable of that name leaves the outer one as it is.
    const auto found = until_replaced_.find(name);
    if (!unsure && call.name == "set" && !sets_outer_variable(call.arguments) &&
        found != until_replaced_.end() && found->second == in_function)
      until_replaced_.erase(found);
  }
}

std::string UnsureVariables::first_in(const Strings& texts) const {
  const std::string text = join(texts, " ");
  for (size_t at = 0; (at = text.find_first_of("{@", at)) != std::string::npos; ++at) {
    std::string name = text.substr(at + 1, text.find_first_of("{}@", at + 1) - at - 1);
    const auto fits = [&](const auto& ends) {
      return is_identifier(name) && name.starts_with(ends.first) && name.ends_with(ends.second);
    };
    if (set_by_skipped_.contains(name) || until_replaced_.contains(name) ||
        std::ranges::any_of(name_patterns_, fits) ||
        std::string_view(text).substr(0, at).ends_with("$ENV"))
      return name;
  }
  return "";
}

}  // namespace kfeat
