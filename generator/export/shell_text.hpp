#pragma once

#include "base/support/text.hpp"

// A pack's text in the exported script. The script holds only printable ASCII, and a text takes one
// line of it, so that no shell misreads a byte and no text can end a here-document.
namespace kfeat {

/// The text with the escapes that `printf %b` undoes.
std::string escaped(std::string_view text);
/// A shell word whose value is `escaped(text)`.
std::string escaped_word(std::string_view text);
/// A shell word whose value is the text itself, which must not end in a newline.
std::string text_word(std::string_view text);

/// Shell words of the form `KEY=VALUE`. Empty values, which are the script's defaults, are left
/// out.
class Assignments {
 public:
  void text(std::string_view key, std::string_view value);
  /// C, which the script keeps escaped until it writes the file.
  void code(std::string_view key, std::string_view value);
  void list(std::string_view key, const Strings& values) { text(key, join(values, " ")); }
  void flag(std::string_view key, bool value) { text(key, value ? "y" : ""); }

  Strings words;
};

}  // namespace kfeat
