#include "compile/link.hpp"

#include "process/shell.hpp"
#include "targets/flags.hpp"

namespace kfeat {
namespace {

// This second file supplies main() unless the program has its own. It is also the control: every C
// library has the function that it calls, so if that is undefined, the link proves nothing.
constexpr const char* kControlSymbol = "ctermid";
constexpr const char* kMainFile =
    "char *ctermid(char *);\n__attribute__((__weak__)) int main(void) { return !ctermid(0); }\n";

struct Complaint {
  std::string symbol;
  std::string text;  ///< Without the temporary paths at the start of the linker's line.
};

// The linker's complaints about undefined symbols, as GNU ld, gold, lld and mold word them.
std::vector<Complaint> undefined_symbols(std::string_view output) {
  std::vector<Complaint> found;
  for (const auto line : lines(output)) {
    const size_t at = std::min(line.find("undefined reference"), line.find("undefined symbol:"));
    if (at == std::string_view::npos || line.ends_with(" follow")) continue;
    std::string_view name = line.substr(line.find_last_of(" `'", line.size() - 2) + 1);
    name = name.substr(0, name.find_first_of("@'"));
    found.push_back({std::string(name), std::string(line.substr(at))});
  }
  return found;
}

// The compiler adds libraries of its own, whose absence is a fault. So is one that cannot be read.
std::string missing_library(std::string_view output, const Strings& link_flags) {
  for (const auto line : lines(output)) {
    if (!contains_any(line, {"cannot find -l", "unable to find library -l"})) continue;
    const Strings said = words(replace_all(line, ":", " "));
    for (const auto& flag : link_flags) {
      if (flag.starts_with("-l") && has(said, flag) &&
          (line.ends_with(flag) || contains(line, "No such file")))
        return flag.substr(2);
    }
  }
  return "";
}

}  // namespace

void submit_link(const LinkJob& job, const Toolchain& toolchain, Context& context,
                 std::function<void(LinkResult)> done) {
  const fs::path folder = context.scratch().make_folder();
  write_file(folder / "probe.c", job.source);
  write_file(folder / "main.c", kMainFile);
  Strings arguments = without_unwanted_flags(toolchain.flags);
  append(arguments, job.flags);
  append(arguments, {"-w", "-o", folder / "probe", folder / "probe.c", folder / "main.c"});
  append(arguments, job.link_flags);
  // Nothing calls the program's functions, and the linker must look at them all the same.
  append(arguments, {"-fno-lto", "-Wl,--no-gc-sections"});
  const Command command = compiler_command(toolchain, arguments, folder);
  context.runner.submit(
      command, [=, done = std::move(done), shown = shell_join(command.argv)](const Finished& run) {
        if (run.ok() && is_file(folder / "probe")) return done({});
        std::string cause = run.ok() ? "it wrote no program" : first_error(run.err);
        if (run.code == 1 && run.err.ends_with('\n')) {
          if (std::string library = missing_library(run.err, job.link_flags); !library.empty())
            return done({.missing_library = std::move(library)});
          // Only a symbol that the program itself uses is its fault.
          const auto complaints = undefined_symbols(run.err);
          const auto foreign = std::ranges::find_if(complaints, [&](const Complaint& complaint) {
            return !has(job.undefined, complaint.symbol) || complaint.symbol == kControlSymbol;
          });
          if (!complaints.empty() && foreign == complaints.end())
            return done({.undefined = complaints[0].text});
          if (!complaints.empty())
            cause = "a library lacks something that it needs itself: " + foreign->text;
        }
        throw broken("the linker {}: {}\nfix: check CC, LDFLAGS and the pack's 'libs'\ncommand: {}",
                     run.status(), cause, shown);
      });
}

}  // namespace kfeat
