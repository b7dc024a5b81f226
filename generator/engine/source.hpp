#pragma once

#include "engine/query.hpp"
#include "target/toolchain.hpp"

// Puts queries into one C file. `#line` labels each one, so that a diagnostic names its owner and
// no temporary path.
namespace kfeat {

std::string include_lines(const Strings& includes);
/// The same, but a header's `#pragma GCC diagnostic` ends with the includes, so that it cannot make
/// a warning decide. gcc then also passes over a precompiled header that lies beside the first.
std::string fenced_include_lines(const Strings& includes);
/// The query's text, with its condition as an assertion.
std::string statements_of(const Query& query);
/// C that compiles just if the constant `condition` is true. `name` shows in the error.
std::string must_hold(std::string_view name, std::string_view condition);

/// The file for queries of one kind with the same includes, less the first `precompiled` of these.
/// With `fatal`, the warnings that decide are errors, as a person repeating the compile expects.
std::string build_source(const std::vector<Query>& queries, const Toolchain& toolchain,
                         size_t precompiled = 0, bool fatal = false);

struct Owner {
  size_t index;
  bool harvest;  ///< the place is the query's file-scope part, which others can disturb
};

/// The query in whose lines a diagnostic's file name lies.
std::optional<Owner> owner_of(std::string_view file);
/// Whether a diagnostic's file name stands for lines that kfeat wrote.
bool is_label(std::string_view file);
/// The file name that labels the check in this function; empty for any other function.
std::string label_of_function(std::string_view function);

/// The names under which the query at `index` leaves its result.
std::string value_section(size_t index);
std::string type_variable(size_t index);
std::string expansion_marker(size_t index);

}  // namespace kfeat
