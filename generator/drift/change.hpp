#pragma once

#include "drift/successor.hpp"
#include "engine/report/report.hpp"

namespace kfeat {

/// A probe whose answers differ.
struct ProbeChange {
  Result before;
  Result after;
};

enum class DriftKind { vanished, type, arity, lost_export, moved, collides, kbuild };

enum class Subject { function, variable, type, constant, member, macro, header, build };

std::string_view subject_name(Subject subject);

/// A reason why a module's source does not compile or link.
struct BuildError {
  std::string file;
  uint32_t line = 0;  ///< 0 for an error of the link or of make.
  std::string message;
  /// For an error inside a macro, the module's own places that lead to it, the outermost last.
  Strings expanded_at;

  /// "file:line", or the file alone.
  std::string place() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }
  /// The place in the module's code that it starts from.
  std::string origin() const { return expanded_at.empty() ? place() : expanded_at.back(); }
  bool operator==(const BuildError&) const = default;
};

inline void add_once(std::vector<BuildError>& errors, const BuildError& error) {
  if (!has(errors, error)) errors.push_back(error);
}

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
  /// On each side, the header that declares it and then those that lead there, up to the one that
  /// the source includes.
  Strings old_headers;
  Strings new_headers;
  std::optional<Successor> successor;  ///< For what has vanished.
  Strings uses;                        ///< "file:line"
  Strings call_lines;                  ///< The later lines of calls that span several.
  bool breaks = false;
  std::vector<BuildError> errors;  ///< The errors that it causes on the new side.

  std::string title() const { return member.empty() ? name : name + "." + member; }
};

/// What `diff --source` finds.
struct SourceDrift {
  std::vector<Drift> changes;            ///< Those that break the build come first.
  std::vector<BuildError> other_errors;  ///< The new side's errors that no change explains.
  std::vector<BuildError> old_errors;    ///< The old side's errors. Their lines were not checked.
  bool link_checked = true;
  bool all_changes = true;  ///< False if only the files that fail were analysed.
  Strings notes;            ///< What was not checked, or not built alike on both sides.

  bool breaks() const {
    return !other_errors.empty() || std::ranges::any_of(changes, &Drift::breaks);
  }
};

struct Comparison {
  TargetInfo old_target;
  TargetInfo new_target;
  size_t compared = 0;
  std::vector<ProbeChange> probes;
  Strings not_compared;  ///< The probes that either side was not asked; see `Result::not_asked`.
  Strings only_old;
  Strings only_new;
  Strings
      unprobed;  ///< A config header's macros that look like a check's, and that no probe gives.
  std::optional<SourceDrift> source;  ///< with --source
  std::string old_header;  ///< The file's name, if the side is a config header and no target.
  std::string new_header;

  /// Makes the old side the new one.
  void swap_sides();
};

/// Compares the probes that both reports have.
Comparison compare_reports(const Report& before, const Report& after);

/// "file:line (the kernel's)", without the line if it is a whole header.
std::string place_of(const Declaration& declaration);

/// A declaration on one line, and a line of `^` marks under the parts that differ from another.
struct Marked {
  std::string text;
  std::string marks;
  Strings changed;
};

/// Marks the parameters or members of `text` that `other` lacks. Parameters' names do not count.
Marked mark_changes(std::string_view text, std::string_view other);

}  // namespace kfeat
