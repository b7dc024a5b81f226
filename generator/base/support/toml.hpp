#pragma once

#include "base/support/error.hpp"
#include "base/support/text.hpp"

namespace kfeat {

/// A TOML value that knows where it was written. The getters throw `bad_input` with file and line.
/// It keeps toml++, which is slow to compile, within one source file.
struct Toml {
  enum class Type { string, integer, boolean, array, table, other };

  static Toml parse(std::string_view content, const std::string& file);

  bool is_table() const { return type == Type::table; }
  const Toml* find(std::string_view name) const;
  const std::string& string() const;
  long long integer() const;
  bool boolean() const;
  /// A list of strings, or one string standing for a list of one.
  Strings strings() const;
  /// The entries of a table, in the order of the file.
  const std::vector<Toml>& entries() const;
  /// Refuses this entry if its key is not among `known`, and names the nearest that is.
  void expect_key(const Strings& known) const;
  /// "file:line".
  std::string place() const;
  Error error(std::string_view message) const;

  Type type = Type::other;
  std::string key;
  std::string file;
  int line = 0;
  std::string text;  ///< a string, or the spelling of an integer or a boolean
  std::vector<Toml> children;
};

}  // namespace kfeat
