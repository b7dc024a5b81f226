#include "module/vermagic.hpp"

#include "ctext/tokens.hpp"
#include "process/shell.hpp"
#include "targets/flags.hpp"

namespace kfeat {

std::string target_vermagic(Target& target, Context& context) {
  const Toolchain& toolchain = target.toolchain();
  Strings arguments = without_unwanted_flags(toolchain.flags);
  append(arguments, {"-E", "-P", "-x", "c", "-"});
  Command command = compiler_command(toolchain, arguments);
  constexpr std::string_view kMarker = "kfeat_vermagic";
  command.input = fmt::format(
      "#define INCLUDE_VERMAGIC\n#include <linux/module.h>\n#include <linux/vermagic.h>\n{} "
      "VERMAGIC_STRING\n",
      kMarker);
  const Finished run = context.runner.run(command);
  const size_t at = run.out.rfind(kMarker);
  if (!run.ok() || at == std::string::npos) {
    throw broken(
        "cannot tell the target's vermagic: the compiler {}: {}\n"
        "fix: repair or reinstall the headers\ncommand: {}",
        run.status(), first_error(run.err), shell_join(command.argv));
  }
  std::string magic;
  for (const auto token : c_tokens(std::string_view(run.out).substr(at + kMarker.size()))) {
    if (!token.starts_with('"'))
      throw broken("cannot tell the target's vermagic: '{}' is no string", token);
    magic += token.substr(1, token.size() - 2);
  }
  return magic;
}

bool same_magic(std::string_view module, std::string_view kernel, bool has_crcs) {
  const auto compared = [&](std::string_view magic) {
    return has_crcs ? magic.substr(std::min(magic.find(' '), magic.size())) : magic;
  };
  return compared(module) == compared(kernel);
}

}  // namespace kfeat
