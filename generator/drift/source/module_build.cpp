#include "drift/source/module_build.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/render.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

// The C files that another of the module's files includes, and that so are no units of their own.
std::set<fs::path> included_sources(const Uses& uses, const std::vector<fs::path>& search_path) {
  std::set<fs::path> included;
  for (const auto& [name, places] : uses.headers) {
    if (!name.ends_with(".c")) continue;
    for (const auto& use : places) {
      std::vector<fs::path> folders = {use.file->path.parent_path() / "."};
      append(folders, search_path);
      const auto home = std::ranges::find_if(
          folders, [&, &file = name](const fs::path& dir) { return is_file(dir / file); });
      if (home != folders.end()) included.insert(real_path(*home / name));
    }
  }
  return included;
}

}  // namespace

std::vector<fs::path> SourceOptions::folders() const {
  std::vector<fs::path> all = {folder};
  for (const auto& dir : include_dirs) all.push_back(user_path(dir));
  return all;
}

uint32_t line_of(const Diagnostic& diagnostic) {
  const auto fields = split(std::string_view(diagnostic.line).substr(diagnostic.file.size()), ':');
  return fields.size() < 2 ? 0 : static_cast<uint32_t>(parse_integer(fields[1]).value_or(0));
}

BuildError ModuleBuild::error_for(const Diagnostic& diagnostic, const fs::path& cwd,
                                  const Uses& uses) const {
  const auto path_of = [&](const Diagnostic& said) { return (cwd / said.file).lexically_normal(); };
  const auto shown = [&](const Diagnostic& said) -> std::string {
    const fs::path own = original(path_of(said));
    const SourceFile* file = uses.file_at(own);
    return file != nullptr ? file->path : own;
  };
  const size_t text = diagnostic.line.find(": ", diagnostic.file.size());
  BuildError error{diagnostic.file.empty() ? folder.string() : shown(diagnostic),
                   line_of(diagnostic), diagnostic.line.substr(text + 2)};
  for (const auto& note : diagnostic.expansions) {
    const std::string place = fmt::format("{}:{}", shown(note), line_of(note));
    const bool own = is_within(path_of(note), root) || uses.file_at(path_of(note)) != nullptr;
    if (own && place != error.place()) append_new(error.expanded_at, place);
  }
  return error;
}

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
  Toolchain toolchain = side.target.toolchain();
  toolchain.werror = true;
  Strings& flags = toolchain.flags;
  const fs::path outputs = context.scratch().make_folder();
  write_file(outputs / "kfeat_config.h",
             render({"kfeat/kfeat_config.h.j2"}, to_json(side.report.shown()), context).at(0));
  // Forced in first, its include guard also disarms a copy that an earlier build left in the
  // source.
  append(flags, {"-I", outputs, "-include", outputs / "kfeat_config.h"});
  for (const auto& dir : options.include_dirs) append(flags, {"-I", real_path(user_path(dir))});
  append(flags, {"-I", build.copy, "-I", real_path(options.folder / "include")});
  for (const auto& define : options.defines) flags.push_back("-D" + define);
  const std::set<fs::path> included = included_sources(uses, options.folders());
  for (const auto& file : uses.files) {
    if (file.path.extension() == ".c" && !included.contains(real_path(file.path)) &&
        is_within(real_path(file.path.parent_path() / "."), build.copy))
      build.units.emplace(file.path, UnitCommand{real_path(file.path), toolchain});
  }
  if (build.units.empty())
    throw bad_input("--source: {} holds no C files", options.folder.string());
  return build;
}

}  // namespace kfeat
