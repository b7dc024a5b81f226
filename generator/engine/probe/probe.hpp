#pragma once

#include "base/support/files.hpp"
#include "engine/probe/kinds.hpp"

namespace kfeat {

/// A reference to another probe: `NAME` or `!NAME`.
struct Condition {
  std::string name;
  bool negated = false;
  std::string spelling() const { return (negated ? "!" : "") + name; }
  bool operator==(const Condition&) const = default;
};

Strings spellings(const std::vector<Condition>& conditions);

/// What a user-space probe is built with.
struct Libraries {
  Strings pkg_config;
  Strings cflags;
  Strings libs;
  std::string package;  ///< The package to install if they are missing.
  bool operator==(const Libraries&) const = default;
};

/// Everything about a probe that bears on its answer or on the header.
struct Question {
  Kind kind = Kind::header;
  std::string subject;  ///< The header, name, type, expression or option asked about.
  std::string member;
  std::string signature;
  int args = 0;
  std::string prelude;
  std::string code;  ///< A function's body, or for `Kind::source` the whole file.
  bool link = false;
  bool gpl = true;
  /// If set, the only namespaces whose symbols it may link to.
  std::optional<Strings> namespaces;
  bool own_stack = false;  ///< It is asked without any OFED's headers and symbols.
  bool bare = false;       ///< True if linux/module.h is not put before the includes.
  bool emit = true;  ///< False if `code` is the body of a function that is never compiled to code.
  Strings file_includes;  ///< The pack file's includes. A missing one is a fault.
  Strings own_includes;   ///< The probe's own includes. A missing one is a "no".
  std::vector<Condition> operands;
  std::vector<Condition> requirements;
  Strings sees;         ///< The probes whose answers are macros in this one's snippet.
  Strings cflags;       ///< For a kernel probe. Those of a user-space probe are in `user`.
  bool werror = false;  ///< What the compiler calls an error decides, and no policy of kfeat's.
  /// False for `werror = "kernel"`, which leaves the target's flags alone.
  bool adds_werror = false;
  bool header_errors_are_no = false;
  bool negated = false;
  bool is_private = false;
  bool required = false;
  std::string fallback;
  std::string define;             ///< C text that the header carries on a yes.
  std::optional<Libraries> user;  ///< Set if it is asked of user-space headers.

  /// The names of the probes that must be answered before it.
  Strings depends_on() const;
  Method method() const { return kind_info(kind).method; }
  bool operator==(const Question&) const = default;
};

struct Probe : Question {
  std::string name;
  std::string doc;
  std::string place;  ///< "file:line"

  fs::path folder;  ///< Where `#include "..."` looks, for a `code` or `source` probe.
  /// The `#define` lines for the yeses among `sees`, once they are known.
  std::string seen_macros;
};

using Probes = std::vector<Probe>;

/// Whether any of them is about a kernel.
bool needs_kernel(const Probes& probes);

/// The question in plain words, on one line.
std::string describe(const Question& question);
/// The keys that change how it is decided or shown, as a pack has them: `werror = true` and so on.
Strings describe_keys(const Question& question);
/// Why the answer is no, for a probe whose check does not compile.
std::string describe_no(const Question& question);

}  // namespace kfeat
