#include "drift/source/module_build.hpp"

#include <nlohmann/json.hpp>

#include "drift/source/kbuild_records.hpp"
#include "engine/report/render.hpp"
#include "engine/report/report_json.hpp"
#include "target/trees/project_copy.hpp"

namespace kfeat {
namespace {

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

UnitCommand unit_for(const RecordedCompile& compile, const Outputs& outputs, Target& target) {
  UnitCommand unit{.toolchain = strict_toolchain(target)};
  Strings& flags = unit.toolchain.flags;
  unit.toolchain.cwd = compile.cwd;
  unit.source = unit.toolchain.resolve(compile.source);
  flags = compile.flags;
  // A module that does not include kfeat.mk is built against the side's stack all the same.
  const std::optional<Ofed>& ofed = target.stack().ofed;
  if (ofed && !has(flags, ofed->include_flags().at(0))) {
    flags = ofed->include_flags();
    append(flags, compile.flags);
    append(flags, ofed->compat_flags());
  }
  append(flags, {"-idirafter", outputs.folder});
  return unit;
}

}  // namespace

fs::path ModuleBuild::original(const fs::path& printed) const {
  const fs::path real = real_path(printed);
  if (!is_within(real, root)) return is_within(printed, root) ? real : printed;
  const fs::path start = is_within(real, copy) ? folder : real_path(folder);
  return (start / real.lexically_relative(copy)).lexically_normal();
}

ModuleBuild build_from_folder(const SourceOptions& options, const Uses& uses, const LiveSide& side,
                              Context& context) {
  ModuleBuild build{.folder = options.folder, .copy = real_path(options.folder)};
  build.root = build.copy;
  Toolchain toolchain = strict_toolchain(side.engine.target());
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
        is_within(real_path(file.path.parent_path() / "."), build.copy)) {
      build.units.emplace(file.path, UnitCommand{real_path(file.path), toolchain});
      build.modules[""].push_back(file.path);
    }
  }
  if (build.units.empty())
    throw bad_input("--source: {} holds no C files", options.folder.string());
  return build;
}

ModuleBuild build_from_kbuild(const fs::path& folder, const LiveSide& side, Context& context) {
  if (!is_file(folder / "Kbuild") && !is_file(folder / "Makefile"))
    throw bad_input("--kbuild: {} has neither a Kbuild file nor a Makefile", folder.string());
  Target& target = side.engine.target();
  ModuleBuild build{.folder = folder, .root = real_path(context.scratch().make_folder())};
  build.copy = ProjectCopy(folder, build.root, {real_path(context.scratch().path())}, {}).folder();
  const Outputs outputs = render_outputs(side.report, context);
  place_outputs(outputs, build.copy);

  const KbuildRecords records = record_build(build.copy, target.kbuild(), context);
  for (const auto& [object, compile] : records.compiles)
    build.units.emplace(object, unit_for(compile, outputs, target));
  build.modules = records.modules;
  build.extra_symvers = records.extra_symvers;
  build.names_every_provider = !records.modpost_only_warns;
  build.failure = replace_all(records.failure, build.copy.native(), folder.native());
  if (build.failure.empty() && build.units.empty()) {
    throw bad_input(
        "--kbuild: on {}, the Kbuild file of {} puts no C file into a module\nfix: pass the "
        "variables that its build sets, such as CONFIG_NAME=m",
        target.kernel().release, folder.string());
  }
  return build;
}

}  // namespace kfeat
