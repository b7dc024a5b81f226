#include "drift/source/verdict.hpp"

#include "drift/source/blame.hpp"
#include "drift/source/link_check.hpp"
#include "drift/source/source_drift.hpp"

namespace kfeat {
namespace {

void add_once(std::vector<BuildError>& errors, const BuildError& error) {
  if (!has(errors, error)) errors.push_back(error);
}

bool has_all_objects(const Side& side) {
  return std::ranges::none_of(side.units, [](const auto& u) { return u.second.object.empty(); });
}

// Where nothing fails and an object is missing all the same, a part of the module went unchecked.
void require_every_object(const Side& side) {
  if (!side.build.failure.empty() || !has_all_objects(side)) return;
  for (const auto& [module, objects] : side.build.modules) {
    for (const auto& object : objects) {
      if (side.units.contains(object) || is_file(side.build.copy / object)) continue;
      throw broken(
          "--kbuild: on {}, make does not get to {}, which {} needs\nfix: pass the VAR=value that "
          "its build sets, or leave out --kbuild",
          side.target.kernel().release, object, module);
    }
  }
}

// Ties the new side's errors to the changes. The old side is compiled in earnest only where that
// leaves a question, since a build costs as much as all the rest.
class Judge {
 public:
  Judge(Side& before, Side& after, Context& context)
      : old_(before), new_(after), context_(context) {}

  SourceDrift run(std::vector<Drift> changes) {
    found_.changes = std::move(changes);
    found_.link_checked = new_.target.uses_symvers();
    if (!new_.build.failure.empty())
      found_.other_errors.push_back({new_.build.folder, 0, new_.build.failure});
    require_every_object(new_);
    std::set<std::string> unexplained = blame_compile_errors();
    const std::vector<UnmetImport> imports = blame_imports();
    for (auto& [name, unit] : old_.units) {
      if (unit.suspect || unexplained.contains(name) || !imports.empty()) old_.compile(unit);
    }
    context_.runner.wait();
    for (const auto& [name, unit] : old_.units) {
      for (const auto& error : unit.errors) add_once(found_.old_errors, error);
    }
    std::erase_if(found_.other_errors, [&](const BuildError& error) {
      return std::ranges::any_of(
          found_.old_errors, [&](const BuildError& old) { return old.origin() == error.origin(); });
    });
    if (!imports.empty()) sort_imports(imports);
    std::ranges::stable_partition(found_.changes, &Drift::breaks);
    return found_;
  }

 private:
  // Gives the units that fail although no change explains any of their errors.
  std::set<std::string> blame_compile_errors() {
    std::set<std::string> names;
    for (const auto& [name, unit] : new_.units) {
      size_t unexplained = 0;
      for (const auto& error : unit.errors) {
        if (blame_compile_error(error, found_.changes)) continue;
        add_once(found_.other_errors, error);
        if (++unexplained == unit.errors.size()) names.insert(name);
      }
    }
    return names;
  }

  // Gives the unmet imports that no change explains.
  std::vector<UnmetImport> blame_imports() {
    if (!found_.link_checked) return {};
    std::vector<UnmetImport> imports = find_unmet_imports(new_);
    std::erase_if(imports, [&](const UnmetImport& import) {
      return blame_link_error(import.symbol, import.error, found_.changes);
    });
    if (has_all_objects(new_)) return imports;
    // A file that did not compile shows neither what it imports nor what it defines.
    for (auto& change : found_.changes) {
      if (change.kind == DriftKind::lost_export && !is_used_only_in_objects(change))
        change.breaks = true;
    }
    std::erase_if(imports, [&](const UnmetImport& import) { return is_foreign(import); });
    return imports;
  }

  // Whether each use lies in a C file that has compiled, so that its imports have told the truth.
  bool is_used_only_in_objects(const Drift& change) const {
    return std::ranges::all_of(change.uses, [&](const std::string& place) {
      const fs::path file = real_path(place.substr(0, place.rfind(':')));
      return std::ranges::any_of(new_.units, [&](const auto& entry) {
        const Unit& unit = entry.second;
        return !unit.object.empty() && real_path(new_.build.original(unit.command.source)) == file;
      });
    });
  }

  // Whether neither side exports it, so that it is the module's own or another module's.
  bool is_foreign(const UnmetImport& import) {
    return import.unknown && old_.target.find_export(import.symbol, true).entry == nullptr;
  }

  void sort_imports(const std::vector<UnmetImport>& imports) {
    const std::vector<UnmetImport> old_imports = find_unmet_imports(old_);
    Strings assumed;
    for (const auto& import : imports) {
      const auto old = std::ranges::find(old_imports, import.symbol, &UnmetImport::symbol);
      if (old == old_imports.end()) {
        add_once(found_.other_errors, import.error);
      } else if (old_.build.names_every_provider || !is_foreign(import)) {
        add_once(found_.old_errors, old->error);
      } else {
        append_new(assumed, import.symbol);
      }
    }
    if (assumed.empty()) return;
    context_.console.notice(
        fmt::format("neither side exports these, so they are taken to come from outside {}: {}",
                    new_.build.folder.string(), join(assumed, ", ")));
  }

  Side& old_;
  Side& new_;
  Context& context_;
  SourceDrift found_;
};

}  // namespace

SourceDrift check_source(const SourceOptions& options, const LiveSide& before,
                         const LiveSide& after, Context& context) {
  std::vector<fs::path> folders = {options.folder};
  for (const auto& dir : options.include_dirs) {
    if (!is_folder(user_path(dir))) throw bad_input("-I: {} is not a folder", dir);
    folders.push_back(user_path(dir));
  }
  const Uses uses(folders);
  const auto build_on = [&](const LiveSide& side) {
    return options.use_kbuild ? build_from_kbuild(options.folder, side, context)
                              : build_from_folder(options, uses, side, context);
  };
  Side old_side(before.engine, uses, build_on(before), context);
  const std::string& release = old_side.target.kernel().release;
  if (!old_side.build.failure.empty()) {
    throw broken(
        "the Kbuild file of {} fails on {}: {}\nfix: pass the VAR=value that its build sets, or "
        "run the steps that come before make",
        options.folder.string(), release, old_side.build.failure);
  }
  Side new_side(after.engine, uses, build_on(after), context);
  context.console.progress("compiling the source on both sides");
  old_side.read_all(Side::Check::quick);
  new_side.read_all(Side::Check::build);
  context.runner.wait();
  SourceDrift found =
      Judge(old_side, new_side, context).run(find_changes(uses, old_side, new_side, context));
  if (!old_side.header_error.empty() && !found.old_errors.empty()) {
    throw broken(
        "the headers that the source includes do not compile on {}: {}\nfix: pass the -I and -D "
        "options that the module's build has, or --kbuild",
        release, old_side.header_error);
  }
  for (const Side* side : {&old_side, &new_side}) {
    if (side->header_error.empty()) continue;
    context.console.notice(fmt::format("on {}, some types could not be compared: {}",
                                       side->target.kernel().release, side->header_error));
  }
  return found;
}

}  // namespace kfeat
