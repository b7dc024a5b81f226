#include "engine/pragmas.hpp"

#include <map>

#include "support/c_tokens.hpp"

namespace kfeat {

bool leaves_pragma_in_force(std::string_view text) {
  static const Strings kPassing =
      words("once message warning system_header push_macro pop_macro unroll nounroll ivdep loop");
  // For each kind of setting, whether it has been changed, at each depth of pushes.
  std::map<std::string_view, std::vector<bool>> stacks;
  for (const auto line : lines(text)) {
    if (!trim(line).starts_with("#pragma")) continue;
    Tokens tokens = c_tokens(trim(line).substr(7));
    if (!tokens.empty() && (tokens[0] == "GCC" || tokens[0] == "clang"))
      tokens.erase(tokens.begin());
    if (tokens.empty() || has(kPassing, tokens[0])) continue;
    const bool options =
        has(Tokens{"push_options", "pop_options", "target", "optimize"}, tokens[0]);
    auto& stack = stacks.try_emplace(options ? "options" : tokens[0], 1, false).first->second;
    if (has(tokens, "push") || tokens[0] == "push_options") {
      stack.push_back(true);
    } else if ((has(tokens, "pop") || tokens[0] == "pop_options") && stack.size() > 1) {
      stack.pop_back();
    } else {
      stack.back() = stack.size() > 1 || tokens != Tokens{"pack", "(", ")"};
    }
  }
  return std::any_of(stacks.begin(), stacks.end(),
                     [](const auto& entry) { return entry.second.back(); });
}

}  // namespace kfeat
