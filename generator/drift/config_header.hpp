#pragma once

#include <map>
#include <set>

#include "base/process/context.hpp"
#include "drift/change.hpp"

// Compares answers with a config header that some other tool wrote.
namespace kfeat {

/// For each macro, what follows its name in its definition.
using MacroDefinitions = std::map<std::string, std::string>;

/// Names, each with the "file:line" where it stands.
using NamePlaces = std::map<std::string, std::string>;

struct HeaderMacros {
  MacroDefinitions defined;
  /// The macros that it defines or, in a comment, leaves undefined, but for those that Autoconf
  /// describes as its own checks of user space.
  std::set<std::string> decided;
  /// For each macro that is set inside an `#if`, the names in those conditions that the header
  /// itself does not define, such as `__KERNEL__`.
  std::map<std::string, NamePlaces> undecided_conditions;
};

/// The macros that the header leaves defined. The C preprocessor reads it, without the system's
/// headers.
HeaderMacros read_config_header(const fs::path& path, Context& context);

/// Compares a header, as the old side, with a report. `only_old` gets the header's macros that no
/// probe gives, and `unprobed` those of its `decided` that look like a check's: they start with
/// HAVE_, or with the same word as a probe. Throws `bad_input` if a macro to be compared depends on
/// an undecided condition.
Comparison compare_with_header(const HeaderMacros& header, const Report& report);
/// Compares every macro of two headers, and throws as `compare_with_header` does.
Comparison compare_headers(const HeaderMacros& before, const HeaderMacros& after);

}  // namespace kfeat
