#include "compile/link.hpp"

#include "process/shell.hpp"
#include "targets/flags.hpp"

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

void submit_link(const std::string& source, const Strings& flags, const Strings& link_flags,
                 const Toolchain& toolchain, Context& context,
                 std::function<void(LinkResult)> done) {
  const fs::path folder = context.scratch().make_folder();
  write_file(folder / "probe.c", source);
  Strings arguments = without_unwanted_flags(toolchain.flags);
  append(arguments, flags);
  append(arguments, {"-w", "-o", folder / "probe", folder / "probe.c"});
  append(arguments, link_flags);
  const Command command = compiler_command(toolchain, arguments, folder);
  context.runner.submit(command, [done = std::move(done), shown = shell_join(command.argv),
                                  link_flags](const Finished& run) {
    if (run.ok()) return done({});
    const std::string absent = complaint(run.err, {"cannot find -l", "unable to find library -l"});
    const std::string undefined =
        complaint(run.err, {"undefined reference to", "undefined symbol:"});
    // The compiler adds libraries of its own, whose absence is a fault.
    const auto is_absent = [&](const std::string& flag) {
      return flag.starts_with("-l") &&
             contains(replace_all(absent, ":", " ") + " ", " " + flag + " ");
    };
    if (const auto library = std::ranges::find_if(link_flags, is_absent);
        library != link_flags.end()) {
      return done({.missing_library = library->substr(2)});
    }
    if (run.code == 1 && !undefined.empty()) return done({.undefined = undefined});
    throw broken("the linker {}: {}\ncommand: {}\nfix: check CC, LDFLAGS and the pack's 'libs'",
                 run.status(), first_line(run.err), shown);
  });
}

}  // namespace kfeat
