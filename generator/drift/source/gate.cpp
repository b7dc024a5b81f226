#include "drift/source/gate.hpp"

#include "base/binary/elf.hpp"
#include "drift/source/blame.hpp"
#include "drift/source/build_changes.hpp"
#include "drift/source/build_log.hpp"
#include "drift/source/import_check.hpp"
#include "drift/source/source_drift.hpp"

namespace kfeat {
namespace {

// Names what one list has and the other lacks, under a heading for each direction.
void note_differences(const Strings& before, const Strings& after, std::string_view what,
                      Strings& notes) {
  for (const bool old_side : {true, false}) {
    Strings only = old_side ? before : after;
    std::erase_if(only,
                  [&](const std::string& name) { return has(old_side ? after : before, name); });
    if (!only.empty())
      notes.push_back(
          fmt::format("only the {} side {}: {}", old_side ? "old" : "new", what, join(only, ", ")));
  }
}

Strings sources_of(const ModuleBuild& build) {
  Strings sources;
  for (const auto& entry : build.units) sources.push_back(build.original(entry.second.source));
  return sources;
}

// What make lets pass, and a person who relies on the gate must know.
Strings notes_on(const RealBuild& before, const RealBuild& after) {
  Strings notes;
  if (before.passed() && after.passed()) {
    note_differences(before.modules, after.modules, "builds", notes);
    note_differences(sources_of(before.build), sources_of(after.build), "compiles", notes);
    Strings undefined = undefined_symbols_in(after.errors());
    const Strings known = undefined_symbols_in(before.errors());
    std::erase_if(undefined, [&](const std::string& symbol) { return has(known, symbol); });
    if (!undefined.empty() && after.target.uses_symvers()) {
      notes.push_back(
          "the new side's modpost only warns that these are undefined, but the module will not "
          "load: " +
          join(undefined, ", "));
    }
  }
  if (const Strings lost =
          lost_flags(before.build, before.plain_flags, after.build, after.plain_flags);
      !lost.empty())
    notes.push_back("only the old side gives the compiler: " + join(lost, " "));
  return notes;
}

// The symbol that a line of modpost's is about; empty if it names none.
std::string symbol_in(std::string_view line) {
  if (const size_t at = line.find(" uses symbol "); at != std::string_view::npos)
    return words(line.substr(at)).at(2);
  const auto parts = split(line, contains(line, "\"") ? '"' : '\'');
  return parts.size() == 3 && is_identifier(parts[1]) ? std::string(parts[1]) : "";
}

// The first C file whose object needs the symbol, or else the module's folder.
fs::path importer_of(const std::string& symbol, const ModuleBuild& build) {
  for (const auto& [name, unit] : build.units) {
    auto content = symbol.empty() ? std::nullopt : try_read(build.copy / name);
    // With LTO it is no ELF file.
    if (!content || !content->starts_with("\177ELF")) continue;
    const ElfFile object(std::move(*content), name);
    for (const auto& entry : object.symbols()) {
      if (entry.undefined && entry.name == symbol) return build.original(unit.source);
    }
  }
  return build.folder;
}

// The old side's and the new side's view of the C files that are worth a look. Errors that lay
// hidden behind a missing header are added to `errors`.
std::vector<Drift> analyse(ModuleBuild old_build, ModuleBuild new_build, const LiveSide& before,
                           const LiveSide& after, bool every_file, const Uses& uses,
                           std::vector<BuildError>& errors, Context& context) {
  const auto is_sound = [&](const auto& entry) {
    const fs::path source = new_build.original(entry.second.source);
    return is_file(new_build.copy / entry.first) &&
           std::ranges::none_of(errors,
                                [&](const BuildError& error) { return error.file == source; });
  };
  if (!every_file) {
    std::erase_if(new_build.units, is_sound);
    std::erase_if(old_build.units,
                  [&](const auto& entry) { return !new_build.units.contains(entry.first); });
  }
  Side old_side(*before.engine, uses, std::move(old_build), context);
  Side new_side(*after.engine, uses, std::move(new_build), context);
  old_side.read_all(Side::Compile::none);
  new_side.read_all(Side::Compile::behind_missing_header);
  context.runner.wait();
  Strings known;
  for (const auto& error : errors) known.push_back(error.place());
  for (const auto& entry : new_side.units) {
    for (const auto& error : entry.second.errors) {
      if (!known.empty() && !has(known, error.place())) add_once(errors, error);
    }
  }
  return find_changes(uses, old_side, new_side, context);
}

}  // namespace

std::vector<BuildError> errors_of(const RealBuild& side, const TargetInfo& target,
                                  const Uses& uses) {
  std::vector<BuildError> errors;
  if (side.passed()) return errors;
  for (const auto& said : parse_diagnostics(side.errors()).errors) {
    if (said.warning) continue;
    BuildError error = side.build.error_for(said, side.cwd, uses);
    error.message = side.with_own_paths(error.message);
    add_once(errors, error);
  }
  for (const auto& line : failures_in(side.errors())) {
    std::string message = side.with_own_paths(line);
    if (const size_t at = line.find(" from namespace "); at != std::string::npos) {
      const std::string name_space = words(line.substr(at)).at(2);
      message += " Add " + namespace_import(name_space.substr(0, name_space.find(',')), target);
    }
    add_once(errors, {importer_of(symbol_in(line), side.build), 0, message});
  }
  if (errors.empty())
    errors.push_back({side.build.folder, 0, side.with_own_paths(first_error(side.errors()))});
  return errors;
}

SourceDrift check_by_building(const SourceOptions& options, const LiveSide& before,
                              const LiveSide& after, Context& context) {
  if (!is_file(options.folder / "Kbuild") && !is_file(options.folder / "Makefile"))
    throw bad_input("--kbuild: {} has neither a Kbuild file nor a Makefile",
                    options.folder.string());
  context.console.progress("building the module on both sides");
  RealBuild old_side(options, before, context);
  RealBuild new_side(options, after, context);
  context.runner.wait();
  if (!old_side.passed() || !new_side.passed()) after.ask();
  old_side.finish();
  new_side.finish();
  for (RealBuild* side : {&old_side, &new_side}) {
    if (!side->passed()) side->require_sound_tree();
  }

  SourceDrift found{.link_checked = new_side.target.uses_symvers(),
                    .all_changes = options.list_all,
                    .notes = notes_on(old_side, new_side)};
  std::vector<Drift> kbuild_changes =
      find_kbuild_changes(old_side.traits, new_side.traits,
                          read_build_lines(options.folder, new_side.target.kbuild().variables()));
  std::vector<BuildError> errors;
  if (options.list_all || !old_side.passed() || !new_side.passed()) {
    const Uses uses(options.folders());
    found.old_errors = errors_of(old_side, before.report.target, uses);
    errors = errors_of(new_side, after.report.target, uses);
    try {
      found.changes = analyse(old_side.build, new_side.build, before, after, options.list_all, uses,
                              errors, context);
    } catch (const Error& error) {
      // Make has given the verdict, which a fault in explaining it must not change.
      if (errors.empty() && found.old_errors.empty() && !options.only_gate) throw;
      found.all_changes = false;
      found.notes.push_back("the changes could not be analysed: " + first_line(error.what()));
    }
  }
  for (const auto& error : errors) {
    const bool blamed = error.line > 0
                            ? blame_compile_error(error, found.changes)
                            : blame_link_error(symbol_in(error.message), error, found.changes);
    if (!blamed && !blame_kbuild(error, kbuild_changes)) found.other_errors.push_back(error);
  }
  // Modpost does not run while a file fails to compile.
  const bool reached_modpost =
      std::ranges::none_of(errors, [](const auto& error) { return error.line > 0; });
  if (!reached_modpost)
    found.notes.emplace_back("the link was not reached, so it may have errors of its own");
  // A relative path that leads nowhere is only worth a word if something is missing.
  std::erase_if(kbuild_changes, [](const Drift& change) {
    return !change.breaks && change.name != "EXTRA_CFLAGS";
  });
  append(found.changes, std::move(kbuild_changes));
  return found;
}

}  // namespace kfeat
