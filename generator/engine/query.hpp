#pragma once

#include "support/files.hpp"

namespace kfeat {

/// The few things that a compiler is asked. A probe's answer is reasoned from one or more of them.
enum class Ask {
  header,       ///< is `text` on the include path?
  macro,        ///< how is `text` defined, after following aliases?
  rdma_files,   ///< which files in an rdma folder do the includes open?
  declaration,  ///< how is `text`, or its member `subject`, declared?
  expansion,    ///< what does `text` expand to?
  check,        ///< do the generated statements `text` compile? With none: do the includes?
  program,      ///< does the user's file-scope `text` compile? It never shares a file.
};

/// What is read from the object when the compile succeeds.
enum class Harvest { nothing, value, parameters, bit_field, symbols };

enum class Role { unknown, function, type, constant, integer };

/// What a check takes the headers to declare. Only the forecast reads it.
struct Premise {
  Role role = Role::unknown;
  std::string name;  ///< for an integer, the whole expression
  std::string member;
};

struct Query {
  Ask ask = Ask::check;
  Strings includes;
  std::string text;
  Harvest harvest = Harvest::nothing;
  std::string subject;  ///< the expression, function or member to harvest; the macro to expand
  Strings needs;        ///< names without which the check cannot pass
  fs::path folder;      ///< where `#include "..."` looks
  /// A comparison of types that must be true as well. In a shared file it is read from the object,
  /// so that a false one does not fail the compile.
  std::string condition;
  Premise premise;

  /// Identifies the query among those with the same includes.
  std::string key() const;
  bool needs_dwarf() const {
    return harvest == Harvest::parameters || harvest == Harvest::bit_field;
  }
  bool is_includes_check() const { return ask == Ask::check && text.empty() && condition.empty(); }
};

/// A query's result.
struct Fact {
  bool holds = false;
  std::string diagnostic;  ///< the first error
  bool in_header = false;  ///< that error lies outside the snippet
  std::string text;        ///< a value in decimal, an expansion, or a bit-field's type
  int parameters = 0;      ///< the named ones of a function or function-like macro
  bool variadic = false;
  Strings names;   ///< undefined symbols, or files
  Strings opened;  ///< the headers that a program's own text includes
};

std::string serialize(const Fact& fact);
Fact deserialize_fact(std::string_view text);

}  // namespace kfeat
