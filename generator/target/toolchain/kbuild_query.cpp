#include "target/toolchain/kbuild_query.hpp"

#include "base/process/shell.hpp"
#include "target/toolchain/diagnosis.hpp"
#include "target/toolchain/inspection.hpp"

namespace kfeat {
namespace {

// The empty object exports nothing, and nm, which looks for exports, is slow to load its plugins.
// Make runs the recipe of kfeat-end only once it has read every Makefile that the object needs.
constexpr const char* kReportRules =
    "override NM := true\n"
    "$(info kfeat-cwd=$(CURDIR))\n"
    "$(info kfeat-source=$(realpath $(srctree)))\n"
    "$(info kfeat-cc=$(CC))\n"
    "$(obj)/kfeat_probe.o: | kfeat-end\n"
    "kfeat-end: ; $(info kfeat-end=yes)\n";

std::string reported(std::string_view output, std::string_view name) {
  const std::string prefix = fmt::format("kfeat-{}=", name);
  for (const auto line : lines(output)) {
    if (line.starts_with(prefix)) return std::string(trim(line.substr(prefix.size())));
  }
  return "";
}

// Splits Kbuild's command into the compiler's words and the flags that any source would get.
void take_command(Toolchain& toolchain, const Strings& command, const fs::path& folder) {
  size_t i = 0;
  if (contains(command[0], "=")) toolchain.compiler.emplace_back("env");
  for (; i < command.size() && !command[i].starts_with('-'); ++i)
    toolchain.compiler.push_back(command[i]);
  for (; i < command.size(); ++i) {
    const std::string& word = command[i];
    const bool names_folder = i + 1 < command.size() && contains(command[i + 1], folder.native());
    if (word == "-o" || word == "-MF" || (word == "-I" && names_folder)) {
      ++i;
    } else if (word != "-c" && word != "-MD" && word != "-MMD" && !word.starts_with("-Wp,-M") &&
               !word.ends_with(fmt::format("{}.c", kProbeStem)) &&
               !contains(word, folder.native())) {
      toolchain.flags.push_back(word);
    }
  }
}

// `make --debug=v` names each Makefile that it reads, in every sub-make, found or not. Gives
// nothing if the module's own Kbuild file is not among them, since this make then words that
// otherwise.
std::optional<Inputs> makefile_inputs(std::string_view debug_output, const Toolchain& toolchain,
                                      const Kernel& kernel, const fs::path& folder) {
  Inputs inputs;
  inputs.optional_content(kernel.objects / ".config");
  bool names_own_file = false;
  for (const auto line : lines(debug_output)) {
    constexpr std::string_view kLead = "Reading makefile ";
    if (!line.starts_with(kLead) || line.size() < kLead.size() + 2) continue;
    const std::string_view quoted = line.substr(kLead.size() + 1);
    const std::string_view name = quoted.substr(0, quoted.find('\''));
    names_own_file = names_own_file || fs::path(name).filename() == "Kbuild";
    for (const auto& base : {kernel.objects, toolchain.source_tree}) {
      const fs::path path = base / name;
      if (is_within(path, folder)) continue;
      inputs.optional_content(path);
      for (const auto& variable : variables_read_by(try_read(path).value_or("")))
        inputs.variable(variable);
    }
  }
  if (!names_own_file) return std::nullopt;
  // What make is not given cannot count, so a run from inside make shares the entry.
  Variables all;
  for (const auto& name : inputs.names) {
    if (name[0] == 'e') all[name.substr(1)] = "";
  }
  const Variables given = build_environment(all);
  for (const auto& entry : all) {
    if (!given.contains(entry.first) || entry.first == "PATH")
      inputs.names.erase("e" + entry.first);
  }
  return inputs;
}

Toolchain query(const Kbuild& kbuild, const Kernel& kernel, Inputs& inputs, Context& context) {
  context.console.progress("asking Kbuild for the compile command");
  context.on_cache_miss();
  const fs::path folder = context.scratch().make_folder();
  Command command = kbuild.prepare(folder, "", ".o", kReportRules);
  const std::string shown = shell_join(kbuild.command(folder, command.argv.back()).argv);
  command.argv.emplace_back("--debug=v");
  const Finished made = context.runner.run(command);
  const std::string cc = reported(made.out, "cc");
  if (!made.ok())
    throw diagnose_kbuild_failure(made, shown, cc, kbuild.variables(), kernel, context);
  if (const size_t at = made.err.find(kFlagTestFault); at != std::string::npos) {
    throw broken(
        "{}\nthe probes would lack a flag that the module gets\nfix: try again; if memory ran "
        "out, with a lower -j\ncommand: {}",
        first_line(made.err.substr(made.err.find(' ', at) + 1)), shown);
  }
  // The output names the Makefiles that the cached command depends on, so none of it may be lost.
  if (reported(made.out, "cwd").empty() || reported(made.out, "end").empty()) {
    throw broken(
        "the output of make for {} is cut short, or its Makefile is\nfix: reinstall the "
        "headers\ncommand: {}",
        kernel.objects.string(), shown);
  }

  const fs::path cmd_file = folder / fmt::format(".{}.o.cmd", kProbeStem);
  const auto words =
      parse_cmd_file(try_read(cmd_file).value_or(""), fmt::format("{}.c", kProbeStem));
  if (!words) {
    throw broken(
        "Kbuild of {} left no compile command that can be read\n"
        "fix: keep shell expansions out of CC and KCFLAGS\ncommand: {}",
        kernel.objects.string(), shown);
  }
  Toolchain toolchain;
  take_command(toolchain, *words, folder);
  toolchain.source_tree = reported(made.out, "source");
  toolchain.cwd = reported(made.out, "cwd");
  // Since 6.13 Kbuild runs in the module's folder and names the kernel's by absolute paths. Any
  // folder without headers does as well, and this one outlives the run.
  if (is_within(toolchain.cwd, folder)) toolchain.cwd = "/";
  const auto makefiles = makefile_inputs(made.out, toolchain, kernel, folder);
  inputs = makefiles.value_or(Inputs{.complete = false});
  inspect_compiler(toolchain, inputs, context);
  return toolchain;
}

}  // namespace

std::set<std::string> variables_read_by(std::string_view makefile) {
  std::set<std::string> names;
  for (const std::string_view lead : {"$(", "${", "$$", "ifdef ", "ifndef ", "origin ", "value "}) {
    for (size_t at = 0; (at = makefile.find(lead, at)) != std::string_view::npos;) {
      at += lead.size();
      size_t end = at;
      while (end < makefile.size() && is_identifier_char(makefile[end])) ++end;
      if (const auto name = makefile.substr(at, end - at); is_identifier(name)) names.emplace(name);
    }
  }
  return names;
}

Strings kbuild_key(const Kbuild& kbuild) {
  Strings key = kbuild.identity();
  // These are among the entry's inputs too; in the key they let entries stand side by side.
  for (const char* name : {"ARCH", "CROSS_COMPILE", "LLVM", "KCFLAGS", "KCPPFLAGS"}) {
    key.push_back(get_env(name));
  }
  return key;
}

Toolchain ask_kbuild(const Kbuild& kbuild, const Kernel& kernel, Context& context) {
  return cached_toolchain(kbuild_key(kbuild), context,
                          [&](Inputs& inputs) { return query(kbuild, kernel, inputs, context); });
}

}  // namespace kfeat
