#pragma once

#include <map>

#include "base/process/context.hpp"
#include "drift/change.hpp"

// Compares answers with a config header that some other tool wrote.
namespace kfeat {

/// For each macro, what follows its name in its definition.
using MacroDefinitions = std::map<std::string, std::string>;

struct HeaderMacros {
  MacroDefinitions defined;
  /// For each macro, the names in the conditions around it that the header alone does not decide,
  /// such as `__KERNEL__`, each with its "file:line".
  std::map<std::string, std::map<std::string, std::string>> hangs_on;
};

/// The macros that the header leaves defined. The C preprocessor reads it, without the system's
/// headers.
HeaderMacros read_config_header(const fs::path& path, Context& context);

/// The header is the old side. `only_old` has its macros that no probe gives. Both throw
/// `bad_input` if a macro that they would compare hangs on an undecided condition.
Comparison compare_with_header(const HeaderMacros& header, const Report& report);
/// Compares every macro of two headers.
Comparison compare_headers(const HeaderMacros& before, const HeaderMacros& after);

}  // namespace kfeat
