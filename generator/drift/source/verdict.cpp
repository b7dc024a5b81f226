#include "drift/source/verdict.hpp"

#include "drift/audit.hpp"
#include "drift/source/blame.hpp"
#include "drift/source/gate.hpp"
#include "drift/source/import_check.hpp"
#include "drift/source/real_build.hpp"
#include "drift/source/source_drift.hpp"

namespace kfeat {
namespace {

// Without a Kbuild file nothing says where a symbol that neither side exports comes from.
void add_link_errors(Side& before, Side& after, SourceDrift& found, Console& console) {
  const std::vector<UnmetImport> old_imports = find_unmet_imports(before);
  const bool fails_to_compile = found.breaks();
  Strings foreign;
  for (const auto& import : find_unmet_imports(after)) {
    const auto old = std::ranges::find(old_imports, import.symbol, &UnmetImport::symbol);
    if (import.unknown && before.target.find_export(import.symbol, true).entry == nullptr &&
        (old != old_imports.end() || fails_to_compile)) {
      append_new(foreign, import.symbol);
    } else if (old != old_imports.end()) {
      add_once(found.old_errors, old->error);
    } else if (!blame_link_error(import.symbol, import.error, found.changes)) {
      add_once(found.other_errors, import.error);
    }
  }
  // While a file fails to compile, these may be its own.
  if (foreign.empty() || fails_to_compile) return;
  console.notice(
      fmt::format("neither side exports these, so they are taken to come from outside {}: {}",
                  after.build.folder.string(), join(foreign, ", ")));
}

// A file that did not compile does not show whether it imports a symbol, so its uses count.
void blame_lost_exports(const Side& side, std::vector<Drift>& changes) {
  const auto has_compiled = [&](const std::string& place) {
    const auto unit = side.units.find(place.substr(0, place.rfind(':')));
    return unit != side.units.end() && !unit->second.object.empty();
  };
  if (std::ranges::none_of(side.units, [](const auto& unit) { return unit.second.object.empty(); }))
    return;
  for (auto& change : changes) {
    if (change.kind == DriftKind::lost_export && !std::ranges::all_of(change.uses, has_compiled))
      change.breaks = true;
  }
}

SourceDrift check_by_compiling(const SourceOptions& options, const LiveSide& before,
                               const LiveSide& after, Context& context) {
  if (options.only_gate) require_usable_tools(after.target);
  const Uses uses(options.folders());
  Side old_side(*before.engine, uses, build_from_folder(options, uses, before, context), context);
  Side new_side(*after.engine, uses, build_from_folder(options, uses, after, context), context);
  context.console.progress("compiling the source on both sides");
  for (Side* side : {&old_side, &new_side}) side->read_all(Side::Compile::all);
  context.runner.wait();
  SourceDrift found{.changes = find_changes(uses, old_side, new_side, context),
                    .link_checked = new_side.target.uses_symvers()};
  for (const auto& entry : old_side.units) {
    for (const auto& error : entry.second.errors) add_once(found.old_errors, error);
  }
  for (const auto& entry : new_side.units) {
    for (const auto& error : entry.second.errors) {
      if (!blame_compile_error(error, found.changes)) add_once(found.other_errors, error);
    }
  }
  if (found.link_checked) {
    add_link_errors(old_side, new_side, found, context.console);
    blame_lost_exports(new_side, found.changes);
  }
  if (!old_side.header_error.empty() && !found.old_errors.empty()) {
    throw broken(
        "the headers that the source includes do not compile on {}: {}\nfix: pass the -I and -D "
        "options that the module's build has, or --kbuild",
        old_side.target.kernel().release, old_side.header_error);
  }
  for (const Side* side : {&old_side, &new_side}) {
    if (side->header_error.empty()) continue;
    context.console.notice(fmt::format("on {}, some types could not be compared: {}",
                                       side->target.kernel().release, side->header_error));
  }
  if (options.only_gate) {
    found.notes.push_back(fmt::format(
        "{} has no Kbuild file, so its C files were only compiled, with the kernel's flags: the "
        "module's own flags, the linker, modpost and objtool were not checked",
        options.folder.string()));
  }
  return found;
}

}  // namespace

SourceDrift check_source(const SourceOptions& options, const LiveSide& before,
                         const LiveSide& after, Context& context) {
  for (const auto& dir : options.include_dirs) {
    if (!is_folder(user_path(dir))) throw bad_input("-I: {} is not a folder", dir);
  }
  SourceDrift found = (options.use_kbuild ? check_by_building : check_by_compiling)(options, before,
                                                                                    after, context);
  // A line that fails on the old side already says nothing about the new one.
  std::erase_if(found.other_errors, [&](const BuildError& error) {
    return std::ranges::any_of(found.old_errors, [&](const BuildError& old) {
      return old.origin() == error.origin() && (old.line > 0 || old.message == error.message);
    });
  });
  std::ranges::stable_partition(found.changes, &Drift::breaks);
  // A Kbuild file may take all its C files from other folders, and audit refuses one that has none.
  const auto is_c = [](const fs::path& path) { return path.extension() == ".c"; };
  if (std::ranges::none_of(source_files(options.folder), is_c)) {
    found.notes.push_back(options.folder.string() +
                          " has no C file of its own, so no source was searched for changes");
    return found;
  }
  // The kernel defines some HAVE_ macros itself, and only an asked side knows where its headers
  // are.
  if (!before.was_asked() && !audit(options.folder, {before.report}).undefined.empty())
    before.ask();
  for (const auto& macro : audit(options.folder, {before.report, after.report}).undefined) {
    found.notes.push_back(
        fmt::format("{} tests {}, which no pack defines, so it is a no on both sides; see --probes",
                    macro.places.at(0), macro.name));
  }
  return found;
}

}  // namespace kfeat
