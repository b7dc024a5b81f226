#pragma once

#include "base/ctext/header_index.hpp"
#include "drift/change.hpp"
#include "drift/source/module_build.hpp"

namespace kfeat {

/// A name as one of the module's C files sees it.
struct Meaning {
  Entity kind = Entity::variable;
  bool own = false;      ///< the module itself declares it
  bool foreign = false;  ///< the target's headers do
  bool is_static = false;
  int parameters = -1;  ///< of a function-like macro
  bool variadic = false;
  std::string
      function;     ///< the function or variable behind the name, through macros that only forward
  Strings headers;  ///< the one that declares it, and those that lead there
  std::vector<Declaration> declarations;
  Use own_place;  ///< where the module declares it, other than as a macro
};

Subject subject_of(const Meaning& meaning);

/// One C file, preprocessed against one side.
struct Unit {
  Unit(const UnitCommand& how, Context& context)
      : command(how), compiler(how.toolchain, nullptr, context) {}

  const UnitCommand& command;
  Compiler compiler;
  fs::path text;
  std::map<std::string, Meaning> meanings;  ///< of the names that the source spells
  std::set<std::pair<const SourceFile*, size_t>> live_regions;
  std::set<std::string> missing_headers;
  Strings stand_in_flags;  ///< They lead to an empty file for each missing header.
  std::vector<BuildError> errors;
  fs::path object;  ///< Empty unless it has been compiled without error.

  bool is_live(const Use& use) const {
    return live_regions.contains({use.file, use.file->region_of(use.line)});
  }
};

struct TypeText {
  std::string shown;
  std::string canonical;
};

/// What the compiler says of a name: its type, or the types of its members.
struct TypeInfo {
  TypeText type;
  int parameters = -1;
  bool variadic = false;
  std::map<std::string, TypeText> members;  ///< by name, or by path where a part has no type name
};

/// The member that a path such as "ex.imm_data" ends in.
std::string last_step(const std::string& path);
/// Whether a message quotes this type or name: 'struct x', 'const struct x' or 'x_t' (aka ...).
bool quotes(std::string_view message, const std::string& name);

/// The module's source as one target sees it.
class Side {
 public:
  /// Which C files to compile, in order to find their errors.
  enum class Compile { none, behind_missing_header, all };

  Side(Engine& side, const Uses& uses, ModuleBuild how, Context& context);

  /// Submits the preprocessing of each C file, and then the compiles that give its types and
  /// errors.
  void read_all(Compile which);
  /// Submits a compile of the unit in which these members, each a type and a name, do not exist,
  /// and calls `found` for each complaint: the compiler knows which struct an expression has.
  void find_member_uses(Unit& unit, const std::set<std::pair<std::string, std::string>>& members,
                        const std::function<void(const std::string& type, const std::string& member,
                                                 const Use&)>& found);

  Target& target;
  Engine& engine;
  const ModuleBuild build;
  std::map<std::string, Unit> units;
  std::map<std::string, TypeInfo> types;
  /// Of each type with a member that the source spells: a unit that has it, and its headers.
  std::map<std::string, std::pair<const Unit*, Strings>> type_homes;
  /// The names whose types are unknown because the target's headers did not compile, and why.
  std::set<std::string> untyped;
  std::string header_error;
  /// Set before `read_all`, to learn the meanings of the names in branches that are left out too.
  bool reads_dead_branches = false;

 private:
  void preprocess(Unit& unit, Compile which);
  void compile(Unit& unit);
  void read_unit(Unit& unit);
  void submit_types(Unit& unit, std::string declarations, Strings names);
  BuildError to_error(const Diagnostic& diagnostic, const Unit& unit) const;

  const Uses& uses_;
  Context& context_;
  std::set<std::string> asked_;
};

}  // namespace kfeat
