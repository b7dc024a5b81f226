#pragma once

#include <map>
#include <memory>

#include "engine/probe/probe.hpp"
#include "import/checks/project_text.hpp"

// A project's checks and what it does with their results, whatever build system they came from.
namespace kfeat {

/// One question that the project asks of the kernel. `name` is the project's own, and may be empty.
struct Check : Probe {
  std::string obstacle;  ///< Why no probe can ask it exactly; empty if one can.
  /// How many of the project's actions come before it, if it sees their AC_DEFINEs through
  /// confdefs.h. It is 0 for a check that sees none.
  size_t actions_seen = 0;
};

/// One result of one check.
struct Outcome {
  size_t check = 0;
  bool yes = true;
  auto operator<=>(const Outcome&) const = default;
};

/// The outcomes that must all hold for a branch to be taken, from the outermost in.
using Branch = std::vector<Outcome>;

/// Something that the project does in a branch: it defines a macro, stops with an error, or runs
/// other commands.
struct Action {
  enum class Type { define, stop, other };
  Type type = Type::define;
  Branch branch;
  std::string macro;  ///< With its parameters, if it has any.
  std::string value;
  std::string doc;
  std::string place;
  std::string obstacle;  ///< Why a pack cannot do the same; empty if it can.
  bool reached = true;   ///< False if the variables that were given rule it out.
  bool hidden = false;   ///< True if it does not go into confdefs.h, so that no check sees it.

  /// Whether it defines a plain name as 1, as a probe does.
  bool is_flag() const { return value == "1" && is_identifier(macro); }
  std::string name() const { return macro.substr(0, macro.find('(')); }
};

struct ProjectChecks {
  std::vector<Check> checks;
  std::vector<Action> actions;  ///< In the order in which the project does them.
  Strings notes;                ///< What was taken for granted, each as a sentence.
  std::shared_ptr<const ProjectText> text;

  /// Adds the check unless an equal one is there, and returns its index in `checks`. One that
  /// links may use only the namespaces that its C imports.
  size_t add(Check check);
};

struct Project {
  fs::path root;                ///< The folder with its configure.ac or top CMakeLists.txt.
  fs::path shown_root;          ///< The root, relative to the folder that the user named.
  std::vector<fs::path> files;  ///< Its m4 or CMake files, from its root.
};

/// A macro or function of the project that compiles one snippet, and what each argument is for.
struct Wrapper {
  /// Reads `NAME(ROLE, ...)`.
  static Wrapper parse(std::string_view typed);
  /// The position of the argument with this role, from 0.
  std::optional<size_t> find(std::string_view role) const;

  std::string name;
  Strings roles;
};

/// What the command line says about the project.
struct ImportOptions {
  std::vector<Wrapper> wrappers;
  Strings cflags;                                ///< What those wrappers add to the kernel's flags.
  bool link = false;                             ///< Whether they need the module to link.
  std::map<std::string, std::string> variables;  ///< The values of configure's shell variables.
};

}  // namespace kfeat
