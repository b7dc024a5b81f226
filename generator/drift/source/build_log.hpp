#pragma once

#include <map>

#include "base/support/text.hpp"

// Reads what `make -k V=1 modules` printed. Nothing here decides whether the build passed.
namespace kfeat {

/// A command that compiles one C file of a module.
struct LoggedCompile {
  std::string object;
  std::string source;
  Strings flags;  ///< Without the compiler, the files and the dependency file.
};

std::vector<LoggedCompile> compiles_in(std::string_view output);
/// The compile of a module's .mod.c, whose flags are Kbuild's and not the module's; empty if none.
LoggedCompile kbuilds_own_compile_in(std::string_view output);

/// The lines of make's standard error that say why it failed, other than a compiler's errors in a
/// source: the linker's, modpost's or objtool's. Make's own "Error 1" stands only where a rule
/// failed and no such line explains it.
Strings failures_in(std::string_view errors);
/// The first line that shows a fault of the machine, such as a killed compiler; empty if none does.
std::string machine_fault_in(std::string_view errors);
/// The symbols that modpost called undefined, whether as an error or as a warning.
Strings undefined_symbols_in(std::string_view errors);

}  // namespace kfeat
