#include "drift/port/header_views.hpp"

#include "base/ctext/includes.hpp"

namespace kfeat {

HeaderViews::HeaderViews(Workbenches& benches, const std::set<std::string>& units, const Uses& uses,
                         Context& context)
    : uses_(uses), context_(context) {
  context.console.progress("reading the targets' headers");
  for (auto& bench : benches) {
    ModuleBuild build = bench.build_with(bench.choice);
    std::erase_if(build.units, [&](const auto& unit) { return !units.contains(unit.first); });
    Side& side = sides_
                     .emplace_back(std::piecewise_construct, std::tuple(&bench),
                                   std::forward_as_tuple(bench.engine, uses, build, context))
                     .second;
    side.reads_dead_branches = true;
    side.read_all(Side::Compile::none);
  }
  context.runner.wait();
}

Form HeaderViews::form_of(const CName& name, const Workbench& bench,
                          const std::string& unit) const {
  const Side& side = std::ranges::find_if(sides_, [&](const auto& entry) {
                       return entry.first == &bench;
                     })->second;
  if (!side.units.contains(unit)) return {.is_shadowed = true};
  if (!name.member.empty()) {
    const auto type = side.types.find(name.subject);
    if (type == side.types.end() || !side.type_homes.contains(name.subject))
      return {.entity = Subject::member};
    const auto member = type->second.members.find(name.member);
    const bool exists = member != type->second.members.end();
    return {exists,
            false,
            Subject::member,
            -1,
            exists ? member->second : TypeText(),
            side.type_homes.at(name.subject).second};
  }
  const auto& meanings = side.units.at(unit).meanings;
  const auto found = meanings.find(name.subject);
  if (found == meanings.end()) return {};
  const Meaning& meaning = found->second;
  if (!meaning.foreign) return {.is_shadowed = meaning.kind == Entity::macro};
  Form form{true, false, subject_of(meaning), meaning.parameters, {}, meaning.headers};
  if (const auto type = side.types.find(meaning.function); type != side.types.end()) {
    form.arity = type->second.parameters;
    form.type = type->second.type;
  }
  if (form.arity >= 0) form.entity = Subject::function;
  return form;
}

bool HeaderViews::is_drivers(const std::string& name, const std::string& unit) const {
  for (const auto& [bench, side] : sides_) {
    if (!side.units.contains(unit)) continue;
    const auto& meanings = side.units.at(unit).meanings;
    if (meanings.contains(name) && meanings.at(name).own) return true;
  }
  const auto defines_it = [&](const SourceFile& file) {
    return std::ranges::any_of(file.tokens, [&](const auto& token) { return token.macro == name; });
  };
  return !uses_.names.contains(name) || std::ranges::any_of(uses_.files, defines_it) ||
         std::ranges::any_of(uses_.names.at(name), &Use::is_local);
}

// Only the compiler knows which struct an expression has, and only in a branch that it compiles. So
// every target is asked.
const HeaderViews::MemberUses& HeaderViews::uses_of_member(const std::string& member,
                                                           const std::string& unit) {
  const auto [entry, is_new] = member_uses_.try_emplace({member, unit});
  MemberUses& found = entry->second;
  for (auto& [bench, side] : sides_) {
    if (!is_new || !side.units.contains(unit)) continue;
    std::set<std::pair<std::string, std::string>> members;
    for (const auto& [type, info] : side.types) {
      for (const auto& path : info.members) {
        if (last_step(path.first) == member && side.type_homes.contains(type))
          members.emplace(type, path.first);
      }
    }
    side.find_member_uses(
        side.units.at(unit), members,
        [&found](const std::string& type, const std::string& path, const Use& at) {
          found.emplace_back(CName{type, path}, at);
        });
  }
  context_.runner.wait();
  // If none compiles a use of it, it may belong to any type that the driver names.
  for (const auto& [bench, side] : sides_) {
    if (!found.empty()) break;
    for (const auto& [type, info] : side.types) {
      if (info.members.contains(member) && uses_.names.contains(type))
        found.emplace_back(CName{type, member}, uses_.names.at(type)[0]);
    }
  }
  return found;
}

std::vector<CName> HeaderViews::names_at(const std::string& place, const std::string& unit) {
  const auto is_here = [&](const Use& use) {
    return fmt::format("{}:{}", use.file->path.string(), use.line) == place;
  };
  std::vector<CName> names;
  for (const auto& [name, uses] : uses_.names) {
    const auto use = std::ranges::find_if(uses, is_here);
    if (use == uses.end() || (use->is_local && !use->is_member)) continue;
    if (!use->is_member) {
      names.push_back({name});
      continue;
    }
    // If no target compiles this line, the member's other uses tell whose it is.
    const MemberUses& owners = uses_of_member(name, unit);
    const bool is_known = std::ranges::any_of(owners, [&](auto& o) { return is_here(o.second); });
    for (const auto& [owner, at] : owners) {
      if ((!is_known || is_here(at)) &&
          std::ranges::find(names, owner.text(), &CName::text) == names.end())
        names.push_back(owner);
    }
  }
  return names;
}

void HeaderViews::add_includes(const SourceFile& file, bool always,
                               std::set<const SourceFile*>& seen, Includes& includes) const {
  if (!seen.insert(&file).second) return;
  const auto directives = read_directives(file.text);
  for (const auto& directive : directives) {
    if (directive.keyword != "include") continue;
    const bool is_plain = always && is_unconditional(directive, directives);
    for (const auto& reference : header_references(directive.text)) {
      const std::string& name = reference.name;
      const auto has_it = [&](const auto& side) {
        return side.second.target.toolchain().find_header(name).has_value();
      };
      if (!contains(name, ".") || name == "linux/version.h" || name.starts_with("trace/")) continue;
      if (const SourceFile* own = uses_.file_at(file.path.parent_path() / name)) {
        add_includes(*own, is_plain, seen, includes);
      } else if (std::ranges::all_of(sides_, has_it)) {
        append_new(is_plain ? includes.always : includes.sometimes, name);
      } else if (contains(name, "/") && !contains(name, "..")) {
        append_new(includes.elsewhere, name);
      }
    }
  }
}

Includes HeaderViews::includes_of(const std::string& unit) const {
  Includes includes;
  std::set<const SourceFile*> seen;
  for (const auto& [bench, side] : sides_) {
    if (!side.units.contains(unit)) continue;
    if (const SourceFile* file =
            uses_.file_at(side.build.original(side.build.units.at(unit).source)))
      add_includes(*file, true, seen, includes);
  }

  std::erase_if(includes.sometimes, [&](const auto& name) { return has(includes.always, name); });
  return includes;
}

}  // namespace kfeat
