#pragma once

#include "base/support/files.hpp"

namespace kfeat {

struct SourceToken {
  std::string_view text;
  uint32_t line = 0;
  std::string_view directive;  ///< "define", "if", ... for a token of a preprocessor line
  std::string_view macro;      ///< the name that a #define line defines
};

/// A C file of the user's module, as written.
class SourceFile {
 public:
  explicit SourceFile(const fs::path& file);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  /// How many conditional directives come before the line. Two lines with the same number are
  /// either both compiled or both left out.
  size_t region_of(uint32_t line) const;

  const fs::path path;
  const std::string text;
  std::vector<SourceToken> tokens;  ///< All but each directive's `#` and keyword.

 private:
  std::vector<uint32_t> conditional_lines_;
};

/// The text of the line at "file:line"; empty if there is none.
std::string source_line_at(const std::string& place);

/// The files below a folder, except hidden ones and those that Kbuild or kfeat generated.
std::vector<fs::path> source_files(const fs::path& folder);

}  // namespace kfeat
