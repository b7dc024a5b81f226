#include "drift/source/side.hpp"

#include <dwarf.h>

#include "base/binary/dwarf.hpp"
#include "drift/source/unit_reader.hpp"
#include "engine/query/source.hpp"
#include "target/toolchain/flags.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kTypesLabel = "kfeat-types.c";

TypeText type_text(std::optional<Dwarf_Die> type) {
  return {spell_type(type, false), spell_type(type, true)};
}

// A member whose struct or union has no name is the only way to what that holds: "ex.imm_data".
void read_members(Dwarf_Die type, const std::string& path, TypeInfo& info) {
  for (const auto& member : die_members(type)) {
    const std::string name = path + std::string(die_name(member));
    const auto inner = die_type(member);
    info.members.emplace(name, type_text(inner));
    if (inner && die_name(*inner).empty()) read_members(*inner, name + ".", info);
  }
}

// The variable is a pointer to the type in question.
TypeInfo read_type(Dwarf_Die variable) {
  const Dwarf_Die pointer = die_bare_type(variable).value();
  auto bare = die_bare_type(pointer);
  auto type = die_type(pointer);
  TypeInfo info{type_text(type)};
  if (bare && dwarf_tag(&*bare) == DW_TAG_subroutine_type) {
    info.type = type_text(bare);
    const Arity arity = die_arity(*bare);
    info.parameters = arity.parameters;
    info.variadic = arity.variadic;
  } else if (bare) {
    if (dwarf_tag(&*type) == DW_TAG_typedef) info.type.shown = spell_type(die_type(*type), false);
    read_members(*bare, "", info);
  }
  return info;
}

CompileJob job_for(const Unit& unit, Stage stage) {
  return {fmt::format("#include \"{}\"\n", unit.command.source.string()), stage,
          unit.stand_in_flags};
}

bool misses_member(std::string_view message, const std::string& type, const std::string& path) {
  if (!quotes(message, last_step(path))) return false;
  // Older gcc does not name the type of an initializer.
  if (contains(message, "unknown field")) return true;
  if (!contains(path, ".")) return quotes(message, type);
  return contains(message, "anonymous") || contains(message, "unnamed");
}

}  // namespace

Subject subject_of(const Meaning& meaning) {
  using S = Subject;
  constexpr std::array kSubjects = {S::function, S::variable, S::type, S::type,
                                    S::constant, S::member,   S::macro};
  return kSubjects.at(static_cast<size_t>(meaning.kind));
}

std::string last_step(const std::string& path) {
  return path.substr(path.rfind('.') + 1);
}

bool quotes(std::string_view message, const std::string& name) {
  return contains(message, "'" + name + "'") || contains(message, "const " + name + "'");
}

Side::Side(Engine& side, const Uses& uses, ModuleBuild how, Context& context)
    : target(side.target()), engine(side), build(std::move(how)), uses_(uses), context_(context) {}

void Side::read_all(Compile which) {
  for (const auto& [name, command] : build.units)
    preprocess(units.try_emplace(name, command, context_).first->second, which);
}

BuildError Side::to_error(const Diagnostic& diagnostic, const Unit& unit) const {
  BuildError error = build.error_for(diagnostic, unit.command.toolchain.cwd, uses_);
  if (diagnostic.file.empty()) error.file = build.original(unit.command.source);
  return error;
}

// A missing header ends the preprocessor, so each one gets an empty stand-in and the file another
// try.
void Side::preprocess(Unit& unit, Compile which) {
  if (!unit.missing_headers.empty()) {
    const fs::path stand_ins = context_.scratch().make_folder();
    for (const auto& name : unit.missing_headers) {
      fs::create_directories((stand_ins / name).parent_path());
      write_file(stand_ins / name, "");
    }
    unit.stand_in_flags = {"-idirafter", stand_ins};
  }
  CompileJob job = job_for(unit, Stage::preprocess);
  job.flags.emplace_back("-dD");
  // The compiler removes its output on an error such as #error, but what it printed stays.
  job.to_standard_output = true;
  unit.compiler.submit(job, [this, &unit, which](const Compiled& compiled) {
    for (const auto& name : compiled.diagnostics.missing) {
      const bool inside = !name.starts_with('/') && !contains(name, "..");
      if (!inside || !unit.missing_headers.insert(name).second) continue;
      unit.errors.push_back(to_error(compiled.diagnostics.errors.back(), unit));
      return preprocess(unit, which);
    }
    unit.text = compiled.keep_output();
    if (which == Compile::all || (which != Compile::none && !unit.missing_headers.empty()))
      compile(unit);
    context_.runner.start_jobs();
    read_unit(unit);
  });
}

void Side::compile(Unit& unit) {
  CompileJob job = job_for(unit, Stage::compile);
  job.has_assembly = true;
  job.main_file = unit.command.source;
  // Errors must stand at the same lines as in a real build, where macros are tracked.
  const Toolchain& toolchain = unit.command.toolchain;
  if (has(unit.compiler.flags(), kNoMacroTracking))
    job.flags.emplace_back("-ftrack-macro-expansion=2");
  if (toolchain.clang) job.flags.emplace_back("-fmacro-backtrace-limit=0");
  unit.compiler.submit(job, [this, &unit](const Compiled& compiled) {
    for (const auto& error : compiled.diagnostics.errors)
      unit.errors.push_back(to_error(error, unit));
    if (unit.errors.empty()) unit.object = compiled.keep_output();
  });
}

void Side::read_unit(Unit& unit) {
  UnitReader reader(unit, uses_, *this);
  const HeaderIndex& text = reader.text();
  for (const auto* positions : {&text.positions, &text.directives}) {
    for (const auto& position : *positions) {
      if (const SourceFile* file = reader.source_of(position))
        unit.live_regions.emplace(file, file->region_of(position.line));
    }
  }
  Strings wanted;
  const auto want = [&](const std::string& name) {
    if (!name.empty() && asked_.insert(name).second) wanted.push_back(name);
  };
  for (const auto& [name, places] : uses_.names) {
    const auto is_live = [&](const Use& use) { return unit.is_live(use); };
    if (!reads_dead_branches && std::ranges::none_of(places, is_live)) continue;
    if (auto meaning = reader.meaning_of(name))
      want(unit.meanings.emplace(name, std::move(*meaning)).first->second.function);
  }
  for (const auto& [name, entry] : text.declared) {
    const bool has_body = entry.kind == Entity::tag || (entry.kind == Entity::type_name &&
                                                        text.tokens[entry.name_token - 1] == "}");
    if (!has_body || name.starts_with("enum ") || reader.is_own(entry.position) ||
        type_homes.contains(name))
      continue;
    type_homes.emplace(name, std::pair(&unit, reader.headers_to(entry.position)));
    want(name);
  }
  if (!wanted.empty()) submit_types(unit, reader.without_inline_bodies(false), std::move(wanted));
}

void Side::submit_types(Unit& unit, std::string declarations, Strings names) {
  CompileJob job{
      fmt::format("{}# 1 \"{}\"\n", declarations, kTypesLabel), Stage::compile, {"-g", "-w"}};
  job.preprocessed = true;
  for (size_t i = 0; i < names.size(); ++i)
    job.source += fmt::format("__typeof__({}) *{};\n", names[i], type_variable(i));
  unit.compiler.submit(job, [this, &unit, declarations = std::move(declarations),
                             names = std::move(names)](const Compiled& compiled) {
    const auto& errors = compiled.diagnostics.errors;
    if (errors.empty()) {
      const DwarfFile dwarf(compiled.output);
      const std::string stem = replace_all(type_variable(0), "0", "");
      for (const auto& die : dwarf.top_level()) {
        if (!die_name(die).starts_with(stem)) continue;
        types[names.at(static_cast<size_t>(
            parse_integer(die_name(die).substr(stem.size())).value()))] = read_type(die);
      }
      return;
    }
    Strings rest = names;
    for (const auto& error : errors) {
      if (error.file != kTypesLabel) {
        untyped.insert(names.begin(), names.end());
        header_error = error.line;
        return;
      }
      std::erase(rest, names.at(std::clamp<size_t>(line_of(error), 1, names.size()) - 1));
    }
    if (!rest.empty()) submit_types(unit, declarations, rest);
  });
}

void Side::find_member_uses(
    Unit& unit, const std::set<std::pair<std::string, std::string>>& members,
    const std::function<void(const std::string&, const std::string&, const Use&)>& found) {
  const UnitReader reader(unit, uses_, *this);
  std::set<size_t> renamed;
  for (const auto& [type, member] : members) {
    const Declared* owner = reader.text().find(type);
    if (owner == nullptr) continue;
    const MemberWalk walk = reader.text().walk_members(*owner, member);
    if (walk.missing.empty()) renamed.insert(walk.reached.name_token);
  }
  if (renamed.empty()) return;
  CompileJob job{reader.without_inline_bodies(true, renamed), Stage::check, {"-w"}};
  job.preprocessed = true;
  const auto read_errors = [this, &unit, members, found](const Compiled& compiled) {
    for (const auto& error : compiled.diagnostics.errors) {
      const SourceFile* file =
          uses_.file_at(build.original(unit.command.toolchain.resolve(error.file)));
      if (file == nullptr || (!contains(error.line, "member") && !contains(error.line, "field")))
        continue;
      for (const auto& [type, member] : members) {
        if (misses_member(error.line, type, member)) found(type, member, {file, line_of(error)});
      }
    }
  };
  unit.compiler.submit(job, read_errors);
}

}  // namespace kfeat
