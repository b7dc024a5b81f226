#include "engine/user_link.hpp"

#include "engine/source.hpp"
#include "support/c_tokens.hpp"
#include "support/error.hpp"
#include "support/shell.hpp"
#include "target/flags.hpp"

namespace kfeat {
namespace {

// From the sign to the end of its line, which leaves out the linker's temporary paths.
std::string complaint(std::string_view output, const Strings& signs) {
  for (const auto& sign : signs) {
    if (const size_t at = output.find(sign); at != std::string_view::npos)
      return first_line(output.substr(at));
  }
  return "";
}

}  // namespace

void submit_link(const Query& program, const Toolchain& toolchain, const Strings& link_flags,
                 Workshop& shop, std::function<void(Result)> done) {
  std::string source = build_source({program}, toolchain);
  const Tokens tokens = c_tokens(program.text);
  // main() calls the probe, or a linker that drops unused sections would never look at it.
  if (!has(tokens, "main")) {
    source += fmt::format("int main(void) {{ return {}; }}\n",
                          has(tokens, "kfeat_probe") ? "kfeat_probe()" : "0");
  }
  const fs::path folder = shop.scratch().make_folder();
  write_file(folder / "probe.c", source);
  Strings arguments = without_diagnostic_flags(toolchain.flags);
  if (!program.folder.empty()) append(arguments, {"-iquote", program.folder});
  append(arguments, {"-w", "-o", folder / "probe", folder / "probe.c"});
  append(arguments, link_flags);
  Command command = compiler_command(toolchain, arguments);
  auto environment = std::make_shared<Variables>(*command.env);
  (*environment)["TMPDIR"] = folder;
  command.env = environment;
  shop.runner.submit(command, [done = std::move(done), shown = shell_join(command.argv),
                               link_flags](const Finished& run) {
    if (run.ok()) return done({.answer = Answer::yes});
    const std::string absent = complaint(run.err, {"cannot find -l", "unable to find library -l"});
    const std::string undefined =
        complaint(run.err, {"undefined reference to", "undefined symbol:"});
    // The compiler adds libraries of its own, whose absence is a fault.
    const auto is_absent = [&](const std::string& flag) {
      return flag.starts_with("-l") &&
             contains(replace_all(absent, ":", " ") + " ", " " + flag + " ");
    };
    if (const auto library = std::find_if(link_flags.begin(), link_flags.end(), is_absent);
        library != link_flags.end()) {
      return done(
          {.answer = Answer::skipped,
           .reason = fmt::format("the library lib{} is not installed", library->substr(2))});
    }
    if (run.code == 1 && !undefined.empty())
      return done({.answer = Answer::no, .reason = "it does not link", .diagnostic = undefined});
    throw broken("the linker {}: {}\ncommand: {}\nfix: check CC, LDFLAGS and the pack's 'libs'",
                 run.status(), first_line(run.err), shown);
  });
}

}  // namespace kfeat
