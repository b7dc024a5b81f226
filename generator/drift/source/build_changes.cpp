#include "drift/source/build_changes.hpp"

#include "target/trees/project_copy.hpp"

namespace kfeat {
namespace {

constexpr const char* kWorkingFolder = "Kbuild's working folder";

// The variable that the line assigns, or an empty string.
std::string assigned_by(std::string_view line) {
  const Strings before = words(line.substr(0, line.find_first_of(":+?=")));
  return contains(line, "=") && !before.empty() && before.size() <= 2 ? before.back() : "";
}

// Whether the line has a path that starts wherever make runs.
bool depends_on_working_folder(std::string_view line) {
  const auto is_relative = [](std::string_view path) {
    return !path.empty() && !contains("/$\"'`", path.substr(0, 1));
  };
  const Strings parts = words(replace_all(line, "-I ", "-I"));
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool follows_include = i > 0 && (parts[i - 1] == "include" || parts[i - 1] == "-include");
    if ((parts[i].starts_with("-I") && is_relative(parts[i].substr(2))) ||
        (follows_include && is_relative(parts[i])))
      return true;
  }
  return contains_any(line, {"$(CURDIR)", "${CURDIR}", "$(shell pwd)"});
}

Strings own_flags(const UnitCommand& unit, const ModuleBuild& build, const Strings& plain) {
  const auto joined = [](const Strings& flags) {
    Strings found;
    for (size_t i = 0; i < flags.size(); ++i) {
      const bool is_split = has(Strings{"-I", "-D", "-include"}, flags[i]) && i + 1 < flags.size();
      const std::string& flag = flags[i];
      found.push_back(is_split ? flag + (flag == "-include" ? " " : "") + flags[++i] : flag);
    }
    return found;
  };
  const Strings everyones = joined(plain);
  Strings flags;
  for (const auto& flag : joined(unit.toolchain.flags)) {
    const std::string shown = replace_all(
        replace_all(flag, build.copy.native(), build.folder.native()), build.root.native(), "");
    // Some kernels add the C file's own folder.
    const bool kbuilds = has(everyones, flag) || contains(flag, "KBUILD_") ||
                         flag == "-I" + unit.source.parent_path().string() ||
                         flag == "-I" + build.copy.string();
    if (!kbuilds && (flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I") ||
                     flag.starts_with("-include")))
      flags.push_back(shown);
  }
  return flags;
}

}  // namespace

KbuildTraits KbuildTraits::of(const Toolchain& toolchain) {
  const auto text_of = [&](const char* name) {
    return try_read(toolchain.source_tree / "scripts" / name).value_or("");
  };
  const std::string rules = text_of("Makefile.build") + text_of("Makefile.lib");
  return {contains(rules, "$(EXTRA_CFLAGS)"), contains(rules, ".o: $(src)/%.c"),
          toolchain.cwd == "/"};
}

std::vector<BuildLine> read_build_lines(const fs::path& folder, const Variables& variables) {
  std::vector<BuildLine> found;
  for (const auto& word : assignments(variables)) found.push_back({"the command line", word});
  for (const auto& path : source_files(folder)) {
    if (!is_build_file(path)) continue;
    const std::string text = read_file(path);
    size_t number = 0;
    for (const auto line : lines(text)) {
      const std::string place = fmt::format("{}:{}", path.lexically_normal().string(), ++number);
      // A recipe that runs Kbuild belongs to the outer Makefile.
      if (!line.starts_with('#') && !contains(line, " M="))
        found.push_back({place, std::string(line)});
    }
  }
  return found;
}

std::vector<Drift> find_kbuild_changes(const KbuildTraits& before, const KbuildTraits& after,
                                       const std::vector<BuildLine>& lines) {
  std::vector<Drift> changes;
  const auto add = [&](const char* name, const char* detail, const auto& depends) {
    Drift change{DriftKind::kbuild, Subject::build, name, "", detail};
    for (const auto& line : lines) {
      if (depends(line.text)) append_new(change.uses, line.place);
    }
    if (!change.uses.empty()) changes.push_back(std::move(change));
  };
  const auto passes_it_on = [](const BuildLine& line) {
    return assigned_by(line.text).ends_with("ccflags-y") && contains(line.text, "EXTRA_CFLAGS");
  };
  if (before.reads_extra_flags && !after.reads_extra_flags &&
      std::ranges::none_of(lines, passes_it_on)) {
    add("EXTRA_CFLAGS", "Kbuild ignores it, as since Linux 6.15: use ccflags-y",
        [](std::string_view line) { return assigned_by(line) == "EXTRA_CFLAGS"; });
  }
  if (before.compiles_from_src && !after.compiles_from_src) {
    add("src",
        "Kbuild looks for C files in $(obj), whatever src is, as since Linux 6.10: add a rule that "
        "compiles them from $(src)",
        [](std::string_view line) { return assigned_by(line) == "src"; });
  }
  if (!before.runs_in_module_folder && after.runs_in_module_folder) {
    add(kWorkingFolder,
        "it is the module's, and not the kernel's, as since Linux 6.13: start a kernel's path with "
        "$(srctree) or $(objtree)",
        depends_on_working_folder);
  }
  return changes;
}

bool blame_kbuild(const BuildError& error, std::vector<Drift>& changes) {
  const bool lacks_rule = contains(error.message, "No rule to make target");
  const bool lacks_file = contains_any(error.message, {"No such file", "file not found"});
  bool blamed = false;
  for (auto& change : changes) {
    const bool explains = change.name == "src" ? lacks_rule
                          : change.name == kWorkingFolder
                              ? lacks_rule || lacks_file
                              : lacks_file || contains(error.message, "#error");
    if (change.kind != DriftKind::kbuild || !explains) continue;
    change.breaks = blamed = true;
    add_once(change.errors, error);
  }
  return blamed;
}

Strings lost_flags(const ModuleBuild& before, const Strings& old_plain, const ModuleBuild& after,
                   const Strings& new_plain) {
  Strings lost;
  for (const auto& [name, unit] : before.units) {
    if (!after.units.contains(name)) continue;
    const Strings kept = own_flags(after.units.at(name), after, new_plain);
    for (const auto& flag : own_flags(unit, before, old_plain)) {
      if (!has(kept, flag) && !has(new_plain, flag)) append_new(lost, flag);
    }
  }
  return lost;
}

}  // namespace kfeat
