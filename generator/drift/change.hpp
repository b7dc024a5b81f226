#pragma once

#include "report/report.hpp"

namespace kfeat {

/// A probe whose answers differ.
struct ProbeChange {
  Result before;
  Result after;
};

enum class DriftKind { vanished, type, arity, lost_export, moved, collides };

enum class Subject { function, variable, type, constant, member, macro, header };

std::string_view subject_name(Subject subject);

/// Something that a module's source uses, and that is not the same on the new side.
struct Drift {
  DriftKind kind = DriftKind::vanished;
  Subject entity = Subject::function;
  std::string name;  ///< for a member, that of its type
  std::string member;
  std::string detail;
  std::vector<Declaration> before;
  std::vector<Declaration> after;
  std::string old_type;
  std::string new_type;
  int new_arity = 0;
  bool needs_plain_export = false;  ///< the module is not under the GPL
  std::string new_header;           ///< where it moved to
  Strings includes;                 ///< those of the source's headers that lead to it
  Strings uses;                     ///< "file:line"

  std::string title() const { return member.empty() ? name : name + "." + member; }
};

struct Comparison {
  TargetInfo old_target;
  TargetInfo new_target;
  size_t compared = 0;
  std::vector<ProbeChange> probes;
  Strings not_compared;  ///< The probes that either side was not asked; see `Result::not_asked`.
  Strings only_old;
  Strings only_new;
  std::optional<std::vector<Drift>> source;  ///< with --source
  std::string old_header;  ///< The file's name, if the side is a config header and no target.
  std::string new_header;

  /// Makes the old side the new one.
  void swap_sides();
};

/// Compares the probes that both reports have.
Comparison compare_reports(const Report& before, const Report& after);

/// A declaration on one line, and under it a line with `^` beneath what the other lacks.
struct Marked {
  std::string text;
  std::string marks;
  Strings changed;
};

/// Marks the parameters or members of `text` that `other` has not. Parameters' names do not count.
Marked mark_changes(std::string_view text, std::string_view other);

}  // namespace kfeat
