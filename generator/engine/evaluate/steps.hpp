#pragma once

#include "engine/probe/probe.hpp"
#include "engine/query/query.hpp"

// Every probe that a target decides is lowered to a few steps. The evaluator walks them, and
// `kfeat export` ships the same steps to the script, so neither knows the kinds of probe.
namespace kfeat {

/// One thing that must hold. The first step that does not is the probe's "no".
struct Step {
  enum class Op {
    header,    ///< A module finds the header `name`.
    includes,  ///< The probe's includes compile.
    check,     ///< `check` compiles.
    function,  ///< `name` is a function-like macro, or else `check` finds a function.
    program,   ///< `program` compiles and, if it lists its symbols, links.
    exported,  ///< A module may link to the symbol `name`.
    option,    ///< The kernel's option `name` is y or m.
  };
  enum class When { always, with_symvers, own_stack_without_symvers };

  Op op = Op::header;
  std::string name;
  When when = When::always;
  std::string if_not;  ///< The reason for the no, if the C does not compile.
  CheckQuery check;
  ProgramQuery program;
  std::optional<int> args;    ///< The function must take this many arguments.
  bool gives_number = false;  ///< The yes has a value: the check's, or the number of parameters.
  bool may_call = false;      ///< The user may have written a call into the check.
  /// __typeof__ refuses a bit-field. If `check` fails for that, this query reads the declared type,
  /// which must then be `type`.
  std::optional<CheckQuery> bit_field;
  std::string type;
};

/// None for a probe that combines others, or that asks for a modalias.
std::vector<Step> steps_of(const Probe& probe);
/// Whether the probe cannot be asked with --no-symvers.
bool needs_symvers(const Probe& probe);

/// What the first error says where a header is damaged: it is cut short or garbled, or one that it
/// includes is gone. That is a fault even under `header-errors = "no"`.
const Strings& damage_phrases();

}  // namespace kfeat
