#pragma once

#include "ctext/header_index.hpp"
#include "drift/uses.hpp"
#include "engine/inspector.hpp"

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
  std::string via;  ///< the module's #include that leads to it
  std::vector<Declaration> declarations;
  Use own_place;  ///< where the module declares it, other than as a macro
};

/// One C file, preprocessed against one side.
struct Unit {
  fs::path text;
  std::map<std::string, Meaning> meanings;  ///< of the names that the source spells
  std::set<std::pair<const SourceFile*, size_t>> live_regions;
  std::set<std::string> missing_headers;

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

/// The module's source as one target sees it.
class Side {
 public:
  /// `flags` let the compiler find the module's headers and kfeat_config.h.
  Side(Inspector& side, const Uses& uses, Strings flags, Context& context);

  /// Submits the preprocessing of a C file, and then the compile that gives its types.
  void submit(const SourceFile& file);
  /// Submits a compile of the unit in which these members, each a type and a name, do not exist,
  /// and calls `found` for each complaint: the compiler knows which struct an expression has.
  void find_member_uses(const Unit& unit,
                        const std::set<std::pair<std::string, std::string>>& members,
                        const std::function<void(const std::string& type, const std::string& member,
                                                 const Use&)>& found);

  Target& target;
  Inspector& inspector;
  std::map<const SourceFile*, Unit> units;
  std::map<std::string, TypeInfo> types;
  /// Of each type with a member that the source spells: a unit that has it, and the way to it.
  std::map<std::string, std::pair<const Unit*, std::string>> type_homes;
  Strings complaints;

 private:
  void preprocess(const SourceFile& file, Unit& unit);
  void read_unit(Unit& unit);
  void submit_types(std::string declarations, Strings names);

  const Uses& uses_;
  Strings flags_;
  Context& context_;
  std::set<std::string> asked_;
};

}  // namespace kfeat
