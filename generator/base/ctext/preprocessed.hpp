#pragma once

#include <string_view>

#include "base/ctext/tokens.hpp"
#include "base/support/line_index.hpp"

// Reads what the preprocessor prints under `-E -dD` or `-E -dM`.
namespace kfeat {

struct OutputLine {
  enum class Kind { code, line_marker, define, undef, pragma };

  Kind kind = Kind::code;
  std::string_view name;  ///< The macro's name, or the file that a line marker names.
  /// What follows a macro's name, which starts with `(` for a function-like one; a pragma's words;
  /// or a line of code.
  std::string_view text;
  uint32_t number = 0;  ///< The line number that a marker gives to the next line.
  bool enters = false;  ///< Whether the marker stands for an `#include` of its file.
};

OutputLine read_output_line(std::string_view line);

/// Whether it is `#pragma GCC optimize`, which defines such macros as `__OPTIMIZE__` in a compile,
/// but not under -E.
inline bool changes_predefined_macros(const OutputLine& line) {
  return line.kind == OutputLine::Kind::pragma && line.text.starts_with("GCC optimize");
}

/// The macros that are defined at the end of some preprocessed text.
class MacroTable {
 public:
  /// With a `base`, the text continues that table's, which must outlive this one.
  explicit MacroTable(std::string_view text = "", const MacroTable* base = nullptr);

  /// How many `#define` and `#undef` lines name it.
  size_t changes(std::string_view name) const;
  /// What follows the macro's name in its definition, if it is function-like or a single word.
  std::optional<std::string_view> definition(std::string_view name) const;
  /// The name, followed by each name that it stands for through macros like `#define a b`.
  Tokens aliases(std::string_view name) const;
  /// The parameters, if the name is a function-like macro or an alias of one.
  std::optional<Arity> arity(std::string_view name) const;

 private:
  const MacroTable* base_;
  LineIndex macros_;  ///< A line for each change: the name, and what `definition` gives.
};

/// Whether preprocessed text may end with a pragma still in force, such as `pack(1)`. A pragma that
/// is not known to be harmless, or undone, counts as one.
bool leaves_pragma_in_force(std::string_view text);

}  // namespace kfeat
