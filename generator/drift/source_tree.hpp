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

  /// Which stretch between conditional directives holds the line.
  size_t region_of(uint32_t line) const;

  const fs::path path;
  const std::string text;
  std::vector<SourceToken> tokens;  ///< without each directive's own `#` and keyword

 private:
  std::vector<uint32_t> boundaries_;
};

/// The files below a folder that someone wrote: not hidden ones, nor what Kbuild or kfeat made.
std::vector<fs::path> source_files(const fs::path& folder);
bool is_conditional(std::string_view directive);

}  // namespace kfeat
