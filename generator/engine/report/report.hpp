#pragma once

#include "base/support/environment.hpp"
#include "base/support/files.hpp"
#include "engine/probe/result.hpp"

namespace kfeat {

enum class StackKind { none, kernel, external };

std::string_view stack_name(StackKind stack);

struct TargetInfo {
  std::string release;
  std::string arch;
  std::string source;
  std::string objects;
  std::string compiler;
  Variables make;
  StackKind stack = StackKind::none;
  std::string stack_path;
  std::string stack_version;
  Strings include_flags;
  Strings compat_flags;
  std::string symvers;             ///< the OFED's
  std::string release_header;      ///< where UTS_RELEASE is defined
  bool quoted_namespaces = false;  ///< MODULE_IMPORT_NS takes a string, as since Linux 6.13
  std::string user_compiler;       ///< if any probe was asked of user space
  Strings make_args;  ///< With these, M= and a goal, make builds a module as the probes were built.
  std::string compiler_choice;  ///< Why kfeat chose the compiler, if it did.
  Variables packages;           ///< The version of each package that came from a repository.

  /// The RDMA stack in a few words.
  std::string describe_stack() const;
};

struct Report {
  TargetInfo target;
  std::string prefix;
  std::vector<Result> results;
  Strings defines;  ///< The `define` of each yes, private or not.

  const Result* find(std::string_view name) const;
  /// The report without its private results.
  Report shown() const;
  size_t count(Answer answer) const;
  /// A line or two on each required probe that said no.
  Strings unmet() const;
  /// Throws a finding if there is any.
  void check_required() const;
};

}  // namespace kfeat
