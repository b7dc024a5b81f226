#include "porting/module_build.hpp"

#include <nlohmann/json.hpp>

#include "process/shell.hpp"
#include "report/render.hpp"
#include "report/report_json.hpp"
#include "trees/project_copy.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kUnitMark = "kfeat-unit";
// The exit status by which the stand-in for the compile keeps make from going on to link.
constexpr int kRecorded = 77;
// How many "../" in a Kbuild file still lead from the copy to the module's neighbours.
constexpr int kMirroredLevels = 4;

struct Outputs {
  std::string header;
  std::string makefile;
  fs::path folder;  // It holds just the header.
};

Outputs render_outputs(const Report& report, Context& context) {
  const Strings texts =
      render({"kfeat/kfeat_config.h.j2", "kfeat/kfeat.mk.j2"}, to_json(report), context);
  const fs::path folder = context.scratch().make_folder();
  write_file(folder / "kfeat_config.h", texts.at(0));
  return {texts.at(0), texts.at(1), folder};
}

Toolchain strict_toolchain(Target& target) {
  Toolchain toolchain = target.toolchain();
  toolchain.werror = true;
  return toolchain;
}

// Makes a place for the copy of `folder` below `root`, with links to its neighbours around it.
fs::path mirror_neighbours(const fs::path& folder, const fs::path& root, int levels) {
  if (levels == 0 || folder == folder.parent_path()) return root;
  const fs::path parent = mirror_neighbours(folder.parent_path(), root, levels - 1);
  fs::create_directories(parent);
  const fs::path name = is_make_safe(folder.filename()) ? folder.filename() : "kfeat-module";
  std::error_code unreadable;  // The compiler could not list that folder either.
  for (const auto& entry : fs::directory_iterator(folder.parent_path(), unreadable)) {
    if (entry.path() != folder && entry.path().filename() != name)
      fs::create_symlink(entry.path(), parent / entry.path().filename());
  }
  return parent / name;
}

// This side's outputs go to the top of the copy, and over any that an earlier build left in it.
void place_outputs(const Outputs& outputs, const fs::path& copy) {
  std::set<fs::path> folders = {copy};
  for (const auto& entry : fs::recursive_directory_iterator(copy)) {
    if (entry.path().filename() == "kfeat_config.h" || entry.path().filename() == "kfeat.mk")
      folders.insert(entry.path().parent_path());
  }
  for (const auto& folder : folders) {
    AtomicFile(folder / "kfeat_config.h", outputs.header).commit();
    AtomicFile(folder / "kfeat.mk", outputs.makefile).commit();
  }
}

// Make's first complaint that is not about the stand-in; empty if there is none.
std::string own_failure(std::string_view messages) {
  for (const auto line : lines(messages)) {
    const bool expected =
        line.ends_with(fmt::format("Error {}", kRecorded)) || line.ends_with("Error 2");
    if (contains(line, "*** ") && !expected) return std::string(line);
  }
  return "";
}

// `record` is what the stand-in printed for one object: its folder, the object, the source, the
// extra symbols, and then the flags.
void add_unit(ModuleBuild& build, const Strings& record, const Outputs& outputs, Target& target) {
  UnitCommand unit{.toolchain = strict_toolchain(target)};
  Toolchain& toolchain = unit.toolchain;
  toolchain.cwd = record.at(0);
  unit.source = toolchain.resolve(record.at(2));
  for (const auto& file : words(record.at(3)))
    append_new(build.extra_symvers, toolchain.resolve(file));
  toolchain.flags.assign(record.begin() + 4, record.end());
  for (const std::string_view flag : toolchain.flags) {
    constexpr std::string_view kName = "-DKBUILD_MODNAME=";
    if (flag.starts_with(kName)) unit.module = replace_all(flag.substr(kName.size()), "\"", "");
  }
  // A module that does not include kfeat.mk is built against the side's stack all the same.
  const std::optional<Ofed>& ofed = target.stack().ofed;
  if (ofed && !has(toolchain.flags, ofed->include_flags().at(0))) {
    Strings flags = ofed->include_flags();
    append(flags, toolchain.flags);
    append(flags, ofed->compat_flags());
    toolchain.flags = flags;
  }
  append(toolchain.flags, {"-idirafter", outputs.folder});
  build.units.emplace(toolchain.resolve(record.at(1)).lexically_relative(build.copy), unit);
}

void find_other_objects(ModuleBuild& build) {
  for (const auto& entry : fs::recursive_directory_iterator(build.copy)) {
    const fs::path& path = entry.path();
    // What an earlier build made from C files shows nothing about this side.
    const auto made_it = [&](const auto& unit) {
      return build.copy / unit.first == path ||
             unit.second.module == replace_all(path.stem().native(), "-", "_");
    };
    if (path.extension() == ".o" && path.stem().extension() != ".mod" &&
        !is_file(fs::path(path).replace_extension(".c")) && is_file(path) &&
        std::ranges::none_of(build.units, made_it))
      build.other_objects.push_back(path);
  }
}

}  // namespace

fs::path ModuleBuild::original(const fs::path& printed) const {
  const fs::path real = real_path(printed);
  if (!is_within(real, copy)) return is_within(printed, root) ? real : printed;
  return (folder / real.lexically_relative(copy)).lexically_normal();
}

ModuleBuild build_from_folder(const SourceOptions& options, const Uses& uses, const LiveSide& side,
                              Context& context) {
  ModuleBuild build{.folder = options.folder, .copy = real_path(options.folder)};
  build.root = build.copy;
  Toolchain toolchain = strict_toolchain(side.inspector.target());
  Strings& flags = toolchain.flags;
  const fs::path outputs = render_outputs(side.report, context).folder;
  // Forced in first, its include guard also disarms a copy that an earlier build left in the
  // source.
  append(flags, {"-I", outputs, "-include", outputs / "kfeat_config.h"});
  for (const auto& dir : options.include_dirs) append(flags, {"-I", real_path(user_path(dir))});
  append(flags, {"-I", build.copy, "-I", real_path(options.folder / "include")});
  for (const auto& define : options.defines) flags.push_back("-D" + define);
  for (const auto& file : uses.files) {
    const bool included = std::ranges::any_of(uses.headers, [&](const auto& entry) {
      return fs::path(entry.first).filename() == file.path.filename();
    });
    if (file.path.extension() == ".c" && !included &&
        is_within(real_path(file.path.parent_path() / "."), build.copy))
      build.units.emplace(file.path, UnitCommand{real_path(file.path), "", toolchain});
  }
  if (build.units.empty())
    throw bad_input("--source: {} holds no C files", options.folder.string());
  return build;
}

ModuleBuild build_from_kbuild(const fs::path& folder, const LiveSide& side, Context& context) {
  if (!is_file(folder / "Kbuild") && !is_file(folder / "Makefile"))
    throw bad_input("--kbuild: {} has neither a Kbuild file nor a Makefile", folder.string());
  Target& target = side.inspector.target();
  ModuleBuild build{.folder = folder, .root = real_path(context.scratch().make_folder())};
  build.copy = mirror_neighbours(real_path(folder), build.root, kMirroredLevels);
  copy_project(folder, build.copy, {real_path(context.scratch().path())});
  const Outputs outputs = render_outputs(side.report, context);
  place_outputs(outputs, build.copy);

  // The shell splits the flags for printf just as it would for the compiler.
  const fs::path records = outputs.folder / "records";
  Command command = target.kbuild().command(build.copy, "modules");
  append(command.argv, {"-s", "-k",
                        fmt::format("rule_cc_o_c=printf '%s\\0' {} \"$$PWD\" $@ $< "
                                    "'$(KBUILD_EXTRA_SYMBOLS)' $(c_flags) >>{}; exit {}",
                                    kUnitMark, records.string(), kRecorded)});
  // Makefiles use $(PWD) for their own folder, since that is where people start make.
  Variables environment = *tool_environment(outputs.folder);
  environment["PWD"] = build.copy;
  command.env = std::make_shared<Variables>(environment);
  const Finished made = context.runner.run(command);
  if (!made.exited()) throw broken("make {}\ncommand: {}", made.trouble, shell_join(command.argv));

  std::vector<Strings> units;
  const std::string recorded = try_read(records).value_or("");
  for (const auto word : split(recorded, '\0')) {
    if (word == kUnitMark) {
      units.emplace_back();
    } else if (!units.empty() && word.data() != recorded.data() + recorded.size()) {
      units.back().emplace_back(word);
    }
  }
  for (const auto& record : units) add_unit(build, record, outputs, target);
  find_other_objects(build);
  build.failure = own_failure(made.err);
  if (build.failure.empty() && units.empty() && !made.ok()) build.failure = first_error(made.err);
  build.failure = replace_all(build.failure, build.copy.native(), folder.native());
  if (build.failure.empty() && units.empty()) {
    throw bad_input(
        "--kbuild: on {}, the Kbuild file of {} puts no C file into a module\nfix: pass the "
        "variables that its build sets, such as CONFIG_NAME=m",
        target.kernel().release, folder.string());
  }
  return build;
}

}  // namespace kfeat
