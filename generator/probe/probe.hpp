#pragma once

#include "support/files.hpp"

namespace kfeat {

enum class Kind {
  header,
  function,
  function_args,
  function_signature,
  arity,
  type,
  member,
  member_signature,
  constant,
  value,
  exported,
  kconfig,
  code,
  source,
  all,
  any,
  gate,
  modalias,
};

/// A reference to another probe: `NAME` or `!NAME`.
struct Condition {
  std::string name;
  bool negated = false;
  std::string spelling() const { return (negated ? "!" : "") + name; }
  bool operator==(const Condition&) const = default;
};

/// What a user-space probe is built with.
struct Libraries {
  Strings pkg_config;
  Strings cflags;
  Strings libs;
  std::string package;  ///< what to install if they are missing
  bool operator==(const Libraries&) const = default;
};

/// Everything about a probe that bears on its answer or on the header.
struct Question {
  Kind kind = Kind::header;
  std::string subject;  ///< the header, name, type, expression or option that is asked about
  std::string member;
  std::string signature;
  int args = 0;
  std::string prelude;
  std::string code;  ///< a function's body, or for `Kind::source` the whole file
  bool link = false;
  bool gpl = true;
  Strings file_includes;  ///< a missing one is a fault
  Strings own_includes;   ///< a missing one is a "no"
  std::vector<Condition> operands;
  std::vector<Condition> requirements;
  bool required = false;
  std::string fallback;
  std::optional<Libraries> user;  ///< set if it is asked of user-space headers
  bool operator==(const Question&) const = default;
};

struct Probe : Question {
  std::string name;
  std::string doc;
  std::string place;  ///< "file:line"
  fs::path folder;    ///< where its `#include "..."` looks; only for a user's free-form probe
};

using Probes = std::vector<Probe>;

/// Whether kfeat writes the snippet, which can then share a file with others.
inline bool is_declarative(Kind kind) {
  return kind >= Kind::function && kind <= Kind::value;
}
/// Whether any of them is about a kernel.
bool needs_kernel(const Probes& probes);
/// The key that asks this kind of question, such as "function".
std::string_view kind_name(Kind kind);
/// The question in plain words, on one line.
std::string describe(const Question& question);

}  // namespace kfeat
