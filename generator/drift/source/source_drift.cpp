#include "drift/source/source_drift.hpp"

#include "drift/header_search.hpp"
#include "drift/source/import_check.hpp"
#include "drift/source/unit_reader.hpp"

namespace kfeat {
namespace {

using Member = std::pair<std::string, std::string>;

// A call may stand this many lines below the place that the compiler gives for its macro.
constexpr uint32_t kLongestCall = 12;

// Where the names of two types are the same, a typedef in them has changed, and they are spelt out.
void set_types(Drift& drift, const TypeText& before, const TypeText& after) {
  const bool hidden = before.shown == after.shown && before.canonical != after.canonical;
  drift.old_type = hidden ? before.canonical : before.shown;
  drift.new_type = hidden ? after.canonical : after.shown;
  drift.detail =
      fmt::format("its type{} changed from {} to {}",
                  hidden ? fmt::format(", {},", after.shown) : "", drift.old_type, drift.new_type);
}

struct Shape {
  int parameters = -1;
  bool variadic = false;
  const TypeInfo* type = nullptr;
  bool accepts(int count) const {
    return parameters < 0 || Arity{parameters, variadic}.accepts(count);
  }
};

Shape shape_of(const Meaning& meaning, const Side& side) {
  const auto found = side.types.find(meaning.function);
  if (found == side.types.end()) return {meaning.parameters, meaning.variadic};
  return {found->second.parameters, found->second.variadic, &found->second};
}

// A macro that is gone, or refuses its arguments, stays in the text unexpanded. At file scope, as
// in `static DEFINE_SEMAPHORE(lock);`, it then reads as a declaration of the module's own. A true
// fallback differs in that the old side does not compile its line.
std::optional<Meaning> new_meaning(const std::string& name, const Unit& before, const Unit& after) {
  const auto found = after.meanings.find(name);
  if (found == after.meanings.end()) return std::nullopt;
  const Meaning& was = before.meanings.at(name);
  Meaning now = found->second;
  if (was.kind != Entity::macro || was.own || now.own_place.file == nullptr ||
      !before.is_live(now.own_place))
    return now;
  if (!now.foreign) return std::nullopt;
  now.own = false;
  now.declarations.resize(std::min<size_t>(now.declarations.size(), 1));
  return now;
}

class Comparer {
 public:
  Comparer(const Uses& uses, Side& before, Side& after) : uses_(uses), old_(before), new_(after) {}

  std::vector<Drift> run(Context& context) {
    for (const auto& [name, unit] : old_.units) {
      if (!new_.units.contains(name)) continue;
      compare_headers(unit, new_.units.at(name));
      compare_names(unit, new_.units.at(name));
    }
    compare_members(context);
    find_moves();
    add_successors();
    std::vector<Drift> drifts;
    for (auto& [title, drift] : found_) {
      for (const auto& [path, line] : places_[title])
        drift.uses.push_back(fmt::format("{}:{}", path, line));
      drifts.push_back(std::move(drift));
    }
    return drifts;
  }

 private:
  void add(const Drift& drift, const Use& use) {
    places_[drift.title()].emplace(use.file->path, use.line);
    Drift& entry = found_.try_emplace(drift.title(), drift).first->second;
    for (uint32_t line = use.line + 1; line <= use.last_line; ++line)
      append_new(entry.call_lines, fmt::format("{}:{}", use.file->path.string(), line));
  }

  // A name in the body of the module's own macro counts only if that macro is used.
  bool counts(const Use& use, const Unit& unit, int depth = 0) const {
    if (!unit.is_live(use) || depth > 8) return false;
    if (use.macro.empty()) return true;
    const auto users = uses_.names.find(std::string(use.macro));
    return users != uses_.names.end() &&
           std::any_of(users->second.begin(), users->second.end(), [&](const Use& user) {
             return user.macro != use.macro && counts(user, unit, depth + 1);
           });
  }

  void compare_headers(const Unit& before, const Unit& after) {
    for (const auto& [name, places] : uses_.headers) {
      const bool gone = after.missing_headers.contains(name) || new_.target.hides_header(name);
      if (!gone || !old_.target.toolchain().find_header(name) || old_.target.hides_header(name))
        continue;
      for (const auto& use : places) {
        if (before.is_live(use) && after.is_live(use))
          add({DriftKind::vanished, Subject::header, name, "", "the header is gone"}, use);
      }
    }
  }

  void compare_names(const Unit& before, const Unit& after) {
    for (const auto& [name, was] : before.meanings) {
      const std::optional<Meaning> meaning = new_meaning(name, before, after);
      const Meaning* now = meaning ? &*meaning : nullptr;
      if (name.starts_with("CONFIG_")) continue;
      for (const auto& use : uses_.names.at(name)) {
        const bool called = use.arguments >= 0;
        if (!before.is_live(use) || !counts(use, after) ||
            (was.kind == Entity::macro && was.parameters >= 0 && !called) ||
            (was.kind != Entity::macro &&
             (use.is_member || (!called && !was.own && use.is_local)))) {
          continue;
        }
        if (auto drift = compare(name, was, now, use)) add(*drift, use);
      }
    }
  }

  std::optional<Drift> compare(const std::string& name, const Meaning& was, const Meaning* now,
                               const Use& use) {
    Drift drift{DriftKind::vanished, subject_of(was), name};
    const auto as = [&](DriftKind kind, std::string detail) {
      drift.kind = kind;
      drift.detail = std::move(detail);
      drift.before = was.declarations;
      drift.old_headers = was.headers;
      if (now != nullptr) {
        drift.after = now->declarations;
        drift.new_headers = now->headers;
      }
      return drift;
    };
    if (was.own) {
      if (was.foreign || now == nullptr || !now->own || !now->foreign) return std::nullopt;
      return as(DriftKind::collides, "the module declares it, and now the headers do too");
    }
    if (now != nullptr && now->own) return std::nullopt;
    if (now == nullptr || (new_.target.stack().ofed && !now->declarations.empty() &&
                           new_.target.hides_header(
                               new_.target.toolchain().header_name(now->declarations[0].file)))) {
      return as(DriftKind::vanished, fmt::format("the {} is gone", subject_name(drift.entity)));
    }
    const Shape a = shape_of(was, old_);
    const Shape b = shape_of(*now, new_);
    const bool typed = a.type != nullptr && b.type != nullptr;
    if (typed) set_types(drift, a.type->type, b.type->type);
    const bool refused =
        use.arguments >= 0 && a.accepts(use.arguments) && !b.accepts(use.arguments);
    if (refused ||
        (typed && a.parameters >= 0 && b.parameters >= 0 && a.parameters != b.parameters)) {
      drift.new_arity = b.parameters;
      return as(DriftKind::arity,
                fmt::format("it takes {}, not {}",
                            count_of(static_cast<size_t>(b.parameters), "argument"),
                            refused ? use.arguments : a.parameters));
    }
    if (typed && a.type->type.canonical != b.type->type.canonical)
      return as(DriftKind::type, drift.detail);
    if (const std::string loss = lost_export(was, *now); !loss.empty()) {
      drift.needs_plain_export = !uses_.is_gpl;
      return as(DriftKind::lost_export, loss);
    }
    return std::nullopt;
  }

  bool source_has(const std::string& text) const {
    return std::ranges::any_of(uses_.files,
                               [&](const SourceFile& file) { return contains(file.text, text); });
  }

  std::string lost_export(const Meaning& was, const Meaning& now) {
    const bool linked =
        now.kind == Entity::function || now.kind == Entity::variable || now.parameters >= 0;
    if (!linked || now.function.empty() || now.is_static || !old_.target.uses_symvers()) return "";
    const bool was_linked = !was.function.empty() && !was.is_static;
    const ExportLookup before =
        was_linked ? old_.target.find_export(was.function, uses_.is_gpl) : ExportLookup();
    const ExportLookup after = new_.target.find_export(now.function, uses_.is_gpl);
    if (!before.obstacle.empty()) return "";
    if (!after.obstacle.empty()) return "it lost its export: " + after.obstacle;
    const std::string name_space(after.entry->name_space);
    if (name_space.empty() || (before.entry != nullptr && before.entry->name_space == name_space) ||
        source_has("NS(" + name_space) || source_has("NS(\"" + name_space)) {
      return "";
    }
    return "its export now needs " + namespace_import(name_space, new_.engine.describe_target());
  }

  bool is_kept(const std::string& type, const std::string& member) const {
    const auto now = new_.types.find(type);
    return now != new_.types.end() && now->second.members.contains(member) &&
           now->second.members.at(member).canonical ==
               old_.types.at(type).members.at(member).canonical;
  }

  // The members that the source spells, of whatever struct, and that are gone or changed.
  std::set<Member> changed_members() const {
    std::set<Member> changed;
    for (const auto& [type, home] : old_.type_homes) {
      const auto was = old_.types.find(type);
      if (was == old_.types.end() || new_.untyped.contains(type)) continue;
      for (const auto& [member, text] : was->second.members) {
        if (!uses_.names.contains(last_step(member))) continue;
        // What a changed part holds needs no entry of its own.
        const size_t dot = member.rfind('.');
        if (dot != std::string::npos && !is_kept(type, member.substr(0, dot))) continue;
        if (!is_kept(type, member)) changed.emplace(type, member);
      }
    }
    return changed;
  }

  void compare_members(Context& context) {
    const std::set<Member> changed = changed_members();
    for (auto& [name, unit] : old_.units) {
      if (!new_.units.contains(name)) continue;
      const Unit& after = new_.units.at(name);
      std::set<Member> spelt;
      for (const auto& entry : changed) {
        const auto& places = uses_.names.at(last_step(entry.second));
        if (std::ranges::any_of(places, [&](const Use& use) { return counts(use, after); }))
          spelt.insert(entry);
      }
      if (spelt.empty()) continue;
      old_.find_member_uses(unit, spelt,
                            [this, &after](const std::string& type, const std::string& member,
                                           const Use& at) { add_member(type, member, at, after); });
    }
    context.runner.wait();
    for (Side* side : {&old_, &new_}) quote_members(*side);
  }

  // The compiler also complains where one of the kernel's macros uses the member, which is the
  // kernel's own business; so the source must spell it there, or in a macro of its own.
  void add_member(const std::string& type, const std::string& member, const Use& at,
                  const Unit& after) {
    Drift drift{DriftKind::vanished, Subject::member, type, member, "the member is gone"};
    drift.old_type = old_.types.at(type).members.at(member).shown;
    drift.old_headers = old_.type_homes.at(type).second;
    if (new_.type_homes.contains(type)) drift.new_headers = new_.type_homes.at(type).second;
    const auto now = new_.types.find(type);
    if (now == new_.types.end()) {
      // One entry for the type says more than one for each of its members.
      drift = {.entity = Subject::type,
               .name = type,
               .detail = "the type is gone",
               .old_headers = drift.old_headers};
    } else if (now->second.members.contains(member)) {
      drift.kind = DriftKind::type;
      set_types(drift, old_.types.at(type).members.at(member), now->second.members.at(member));
    } else if (after.meanings.contains(member) && after.meanings.at(member).kind == Entity::macro &&
               after.meanings.at(member).parameters < 0) {
      return;  // A macro of that name leads to where it went.
    }
    const auto& places = uses_.names.at(last_step(member));
    const auto here = std::ranges::find_if(places, [&](const Use& use) {
      return use.file == at.file && use.line >= at.line && use.line <= at.line + kLongestCall &&
             use.macro.empty();
    });
    if (!after.is_live(at)) return;
    if (here != places.end()) return add(drift, *here);
    for (const auto& use : places) {
      if (!use.macro.empty() && counts(use, after)) add(drift, use);
    }
  }

  void quote_members(Side& side) {
    std::map<const Unit*, std::vector<Drift*>> by_unit;
    for (auto& [title, drift] : found_) {
      if ((!drift.member.empty() || drift.entity == Subject::type) &&
          side.type_homes.contains(drift.name))
        by_unit[side.type_homes.at(drift.name).first].push_back(&drift);
    }
    for (const auto& [unit, drifts] : by_unit) {
      UnitReader reader(*unit, uses_, side);
      for (Drift* drift : drifts)
        (&side == &old_ ? drift->before : drift->after) =
            reader.look_up(drift->name, drift->member);
    }
  }

  // What the source's includes no longer reach may still be in another header.
  void find_moves() {
    Strings names;
    for (const auto& [title, drift] : found_) {
      if (drift.kind == DriftKind::vanished && drift.member.empty() &&
          drift.entity != Subject::header)
        names.push_back(title);
    }
    for (const auto& [name, home] : find_declaring_headers(names, new_.engine)) {
      Drift& drift = found_.at(name);
      drift.kind = DriftKind::moved;
      drift.after = home.declarations;
      drift.new_header = home.header;
      drift.detail =
          fmt::format("it moved out of reach of the source's includes: include <{}>", home.header);
    }
  }

  void add_successors() {
    std::vector<Loss> losses;
    for (const auto& [title, drift] : found_) {
      if (drift.kind != DriftKind::vanished) continue;
      losses.push_back({{drift.name, drift.member, drift.entity == Subject::header},
                        drift.old_headers.empty() ? "" : drift.old_headers.back()});
    }
    const auto successors = successors_of(losses, old_.engine, new_.engine);
    for (size_t i = 0; i < losses.size(); ++i)
      found_.at(losses[i].name.text()).successor = successors[i];
  }

  const Uses& uses_;
  Side& old_;
  Side& new_;
  std::map<std::string, Drift> found_;
  std::map<std::string, std::set<std::pair<std::string, uint32_t>>> places_;
};

}  // namespace

std::vector<Drift> find_changes(const Uses& uses, Side& before, Side& after, Context& context) {
  return Comparer(uses, before, after).run(context);
}

}  // namespace kfeat
