#include "target/compile/link.hpp"

#include "base/process/shell.hpp"
#include "target/toolchain/flags.hpp"

namespace kfeat {
namespace {

// This second file supplies main() unless the program has its own. It is also the control: every C
// library has the function that it calls, so if that is undefined, the link proves nothing. Its
// argument is defined beside the program, and so shows that the program's object was really linked.
constexpr const char* kControlSymbol = "ctermid";
constexpr const char* kMainFile =
    "char *ctermid(char *);\nextern char kfeat_linked[];\n"
    "__attribute__((__weak__)) int main(void) { return !ctermid(kfeat_linked); }\n";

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

// What the link depends on, from the files that the linker says it tried to open. Nothing if it
// does not say, as lld does not. It takes a library that it cannot read for one that is missing,
// and an empty one for a script, so those are thrown as faults here.
std::optional<Inputs> link_inputs(const Finished& run, const LinkJob& job,
                                  const Toolchain& toolchain, const fs::path& folder) {
  Inputs inputs;
  for (const std::string* output : {&run.out, &run.err}) {
    for (auto line : lines(*output)) {
      // This is a library that another one needs: "found NAME at PATH".
      if (line.starts_with("found ") && contains(line, " at "))
        inputs.content(toolchain.resolve(line.substr(line.find(" at ") + 4)));
      constexpr std::string_view kLead = "ttempt to open ";

      if (!contains(line, kLead)) continue;
      line.remove_prefix(line.find(kLead) + kLead.size());
      const fs::path file = toolchain.resolve(line.substr(0, line.rfind(' ')));
      if (is_within(file, folder)) continue;
      inputs.optional_content(file);
      if (is_file(file) && (line.ends_with(" failed") || fs::file_size(file) == 0) &&
          read_file(file).empty())
        throw broken("the library {} is empty\nfix: reinstall it", file.string());
    }
  }
  if (inputs.names.empty() || !run.out.ends_with('\n')) return std::nullopt;
  for (const char* name : {"ld", "ld.bfd", "ld.gold"}) inputs.program(name);
  for (const char* name : {"LIBRARY_PATH", "LD_LIBRARY_PATH", "LD_RUN_PATH"}) inputs.variable(name);
  // The compiler looks in and beside each of these, and tells the linker only of folders that
  // exist.
  const std::string library_path = current_environment()["LIBRARY_PATH"];
  for (const auto name : split(library_path, ':')) {
    if (library_path.empty()) break;
    const fs::path listed = toolchain.resolve(name);
    inputs.stamp(listed);
    for (const char* beside : {"../lib", "../lib32", "../lib64"}) inputs.presence(listed / beside);
  }
  for (const auto& flag : job.link_flags) {
    // These can hide further flags, or another linker.
    if (contains_any(flag, {"@", "-B", "specs", "--ld-path"})) return std::nullopt;
    for (const auto& part : words(replace_all(replace_all(flag, ",", " "), "=", " "))) {
      if (std::error_code ignored; fs::is_regular_file(toolchain.resolve(part), ignored))
        inputs.content(toolchain.resolve(part));
    }
  }
  return inputs;
}

}  // namespace

void submit_link(const LinkJob& job, const Toolchain& toolchain, Context& context,
                 LinkCallback done) {
  const fs::path folder = context.scratch().make_folder();
  write_file(folder / "probe.c", job.source + "char kfeat_linked[1];\n");
  write_file(folder / "main.c", kMainFile);
  Strings arguments = compile_flags(toolchain);
  append(arguments, job.flags);
  append(arguments, {"-w", "-o", folder / "probe", folder / "probe.c", folder / "main.c"});
  append(arguments, job.link_flags);
  // Nothing calls the program's functions, and the linker must look at them all the same.
  append(arguments, {"-fno-lto", "-Wl,--no-gc-sections", "-Wl,--verbose"});
  const Command command = compiler_command(toolchain, arguments, folder);
  context.runner.submit(command, [=, &toolchain, done = std::move(done),
                                  shown = shell_join(command.argv)](const Finished& run) {
    const auto inputs = link_inputs(run, job, toolchain, folder);
    if (run.ok() && is_file(folder / "probe")) return done({}, inputs);
    std::string cause = run.ok() ? "it wrote no program" : first_error(run.err);
    if (run.code == 1 && run.err.ends_with('\n')) {
      if (std::string library = missing_library(run.err, job.link_flags); !library.empty())
        return done({.missing_library = std::move(library)}, inputs);
      // Only a symbol that the program itself uses is its fault.
      const auto complaints = undefined_symbols(run.err);
      const auto foreign = std::ranges::find_if(complaints, [&](const Complaint& complaint) {
        return !has(job.undefined, complaint.symbol) || complaint.symbol == kControlSymbol;
      });
      if (!complaints.empty() && foreign == complaints.end())
        return done({.undefined = complaints[0].text}, inputs);
      if (!complaints.empty())
        cause = "a library lacks something that it needs itself: " + foreign->text;
    }
    throw broken("the linker {}: {}\nfix: check CC, LDFLAGS and the pack's 'libs'\ncommand: {}",
                 run.status(), cause, shown);
  });
}

}  // namespace kfeat
