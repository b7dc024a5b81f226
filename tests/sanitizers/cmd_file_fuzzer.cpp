#include "base/process/shell.hpp"
#include "fuzz.hpp"
#include "target/toolchain/kbuild.hpp"

void kfeat::fuzz(std::string_view input) {
  if (const auto command = parse_cmd_file(input, "p.c"))
    require(!command->empty(), "a command that is found has words");

  // Kernels before 4.17 write '#' as "\#", so that one pair cannot be told from theirs.
  if (contains(input, "\\#") || contains(input, "\r")) return;
  const auto parts = lines(input);
  Strings command(parts.begin(), parts.end());
  command.emplace_back("p.c");
  const std::string saved =
      replace_all(replace_all(shell_join(command), "$", "$$"), "#", "$(pound)");
  require(parse_cmd_file("savedcmd_p.o := " + saved + " ; objtool p.o\n", "p.c") == command,
          "the words that Kbuild saved are read back");
}
