#pragma once

#include "engine/query/query.hpp"
#include "target/toolchain/toolchain.hpp"

// The lines of the script's plan that hold C, all of it written by the engine's own code.
namespace kfeat {

/// In a query's C, this stands for a name that only the target can tell.
constexpr const char* kSubjectMark = "kfeat_subject";

/// A kind, and then a tab before each `KEY=VALUE`. Empty values are left out.
class PlanLine {
 public:
  explicit PlanLine(std::string kind) : text(std::move(kind)) {}

  PlanLine& add(std::string_view key, std::string_view value);
  PlanLine& list(std::string_view key, const Strings& values) {
    return add(key, join(values, " "));
  }
  PlanLine& flag(std::string_view key, bool value) { return add(key, value ? "y" : ""); }

  std::string text;
};

/// A `query` line has the C that follows the includes if it is compiled `alone`, what to `read`
/// from the output, and its part of a shared file if it may have one.
PlanLine query_line(const CheckQuery& check);
PlanLine query_line(const ProgramQuery& program, const Toolchain& toolchain);
PlanLine query_line(const ExpansionQuery& expansion);

/// The lines that are the same in every plan: constants, the queries that the steps ask of their
/// own accord, and the flags and pragmas for each compiler.
Strings fixed_plan_lines();

}  // namespace kfeat
