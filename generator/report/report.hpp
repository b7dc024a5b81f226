#pragma once

#include "support/environment.hpp"
#include "support/files.hpp"

namespace kfeat {

/// The fourth answer, `broken`, is an `Error`, and so never part of a report.
enum class Answer { yes, no, skipped };

std::string_view answer_name(Answer answer);

/// A declaration as its header has it.
struct Declaration {
  std::string name;
  std::string file;
  int line = 0;
  std::string text;
  std::string origin;  ///< "kernel", "OFED" or "system"
};

struct Result {
  std::string name;  ///< the probe's, without the prefix
  std::string doc;
  std::string question;
  Answer answer = Answer::skipped;
  std::string value;   ///< in decimal; empty unless the probe gives a number
  std::string reason;  ///< why not yes
  Strings namespaces;  ///< those that a module must import to use the symbols asked about
  std::string fallback;
  bool required = false;
  /// The compiler's own words, where it was asked. They differ by engine, so kfeat.json lacks them.
  std::string diagnostic;
  Strings modules;                        ///< those that drive the device asked about
  std::vector<Declaration> declarations;  ///< of what the probe asks about

  /// "yes", "no", "skipped", or the number.
  std::string shown() const { return value.empty() ? std::string(answer_name(answer)) : value; }
  /// What the header defines a yes as.
  std::string literal() const;
};

struct TargetInfo {
  std::string release;
  std::string arch;
  std::string source;
  std::string objects;
  std::string compiler;
  Variables make;
  std::string stack = "none";  ///< none, kernel or external
  std::string stack_path;
  std::string stack_version;
  Strings include_flags;
  Strings compat_flags;
  std::string symvers;             ///< the OFED's
  std::string release_header;      ///< where UTS_RELEASE is defined
  bool quoted_namespaces = false;  ///< MODULE_IMPORT_NS takes a string, as since Linux 6.13
  std::string user_compiler;       ///< if any probe was asked of user space

  /// The RDMA stack in a few words.
  std::string describe_stack() const;
};

struct Report {
  TargetInfo target;
  std::string prefix;
  std::vector<Result> results;

  const Result* find(std::string_view name) const;
  size_t count(Answer answer) const;
  /// A line or two on each required probe that said no.
  Strings unmet() const;
  /// Throws a finding if there is any.
  void check_required() const;
};

}  // namespace kfeat
