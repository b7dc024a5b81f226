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
         call.name.starts_with("check_") || has(words("execute_process exec_program"), call.name) ||
         (call.name == "file" && !call.arguments.empty() &&
          has(words("READ STRINGS GLOB GLOB_RECURSE"), call.arguments[0]));
}

}  // namespace

void UnsureVariables::note_skipped(const WrittenCall& call,
                                   const std::map<std::string, std::string>& given) {
  for (const auto& name : names_set_by(call.name, call.arguments)) {
    if (!given.contains(name)) set_by_skipped_.insert(name);
  }
}

void UnsureVariables::note(const CallStack& stack) {
  const TracedCall& call = *stack.back();
  if (call.written == nullptr) return;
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
  const bool in_function = !call.written->function.empty();
  for (const auto& name : names_set_by(call.name, call.arguments)) {
    if (unsure) until_replaced_.try_emplace(name, in_function);
    // A function's own variable of that name leaves the outer one as it is.
    const auto found = until_replaced_.find(name);
    if (!unsure && call.name == "set" && !has(call.arguments, "CACHE") &&
        found != until_replaced_.end() && found->second == in_function)
      until_replaced_.erase(found);
  }
}

std::string UnsureVariables::first_in(const Strings& texts) const {
  const std::string text = join(texts, " ");
  for (size_t at = 0; (at = text.find_first_of("{@", at)) != std::string::npos; ++at) {
    std::string name = text.substr(at + 1, text.find_first_of("{}@", at + 1) - at - 1);
    if (set_by_skipped_.contains(name) || until_replaced_.contains(name)) return name;
  }
  return "";
}

}  // namespace kfeat
