#pragma once

#include "import/checks/checks.hpp"

// What kfeat knows of particular projects. Each has one TOML file in import/projects/, whose keys
// are the fields below with hyphens for underscores.
namespace kfeat {

/// A CMake function that compiles one snippet: a table `[cmake.NAME]`.
struct KnownFunction {
  Wrapper wrapper;         ///< Its name in lower case, and its `roles`.
  bool link = false;       ///< Whether the module must link.
  Strings default_cflags;  ///< Its flags, if it writes no Makefile that can be seen.
};

/// A shell variable that configure reads from one of the project's files.
struct FileValue {
  std::string variable;
  std::string file;   ///< From the project's root.
  std::string after;  ///< The value is the rest of the first line that starts with this.
};

/// The files of all projects add up, because one project may borrow the macros of another.
struct KnownProjects {
  /// Adds one project's file. Throws `bad_input` with file and line.
  void add(std::string_view content, const std::string& file);

  /// Defines each check macro with `kfeat_take`, in the terms of autoconf/marks.m4.
  std::string m4;
  Strings unnamed_checks;    ///< The check macros that take no name for their check.
  Strings kernel_variables;  ///< Prefixes of shell variables that hold facts about the kernel.
  Strings other_variables;   ///< Prefixes of those that do not, whatever their names suggest.
  Strings flag_variables;    ///< Variables that hold more flags, if a wrapper's body uses them.
  Strings empty_variables;   ///< Variables that are empty when configure starts.
  Strings stack_variables;   ///< Variables that put the chosen RDMA stack on the include path.
  Strings undefined_macros;  ///< Macros that snippets test, and that kfeat never needs defined.
  /// What a variable holds in a default build, if the script's own default depends on a test. The
  /// value is taken only once the script has assigned it somewhere.
  std::map<std::string, std::string> usual_values;
  /// The same for values that come from the system, and that the script never spells out.
  std::map<std::string, std::string> system_values;
  /// Whether a shell condition holds in a usual build. The key is a part of the condition, or of
  /// what configure says that it is checking.
  std::map<std::string, bool> usual_conditions;
  /// The shell conditions that test for a header of the chosen RDMA stack, with that header.
  std::map<std::string, std::string> stack_conditions;
  std::vector<FileValue> file_values;
  std::map<std::string, KnownFunction> cmake;  ///< By their names in lower case.
};

/// The files that are compiled into kfeat.
const KnownProjects& known_projects();

}  // namespace kfeat
