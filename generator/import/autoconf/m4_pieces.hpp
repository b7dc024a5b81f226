#pragma once

#include "import/autoconf/m4_file.hpp"
#include "import/autoconf/marks.hpp"
#include "import/checks/checks.hpp"

// Cuts a project's m4 files into the pieces that could be deleted, and finds what each one does.
namespace kfeat {

struct M4Piece : M4Call {
  enum class Type {
    definition,  ///< Of any macro.
    check,       ///< An outermost call of a check macro, with its branches.
    use,         ///< The name of a macro that the project defines, outside that definition's head.
    message,     ///< A call of AC_MSG_CHECKING or AC_MSG_RESULT outside any check.
  };
  Type type = Type::check;
  std::string file;
  std::optional<size_t> container;  ///< The index of the smallest piece around it.
  bool has_own_lines = false;       ///< Whether deleting its lines deletes nothing else.
  bool has_other_text = false;      ///< For a definition: it holds more than pieces.

  // The rest is for checks only.
  std::string obstacle;           ///< Why it must stay, whatever the pack does.
  std::set<std::string> words;    ///< Those of its text.
  std::set<std::string> macros;   ///< The macros that it defines.
  std::set<std::string> sources;  ///< The names of the checks whose source it writes.
  std::set<std::string> results;  ///< The names of the checks whose result it reads.
  size_t depth = 0;               ///< How many shell constructs stand around its source.
  /// If it compiles the sources that were written before it: the indexes of their pieces.
  std::optional<std::vector<size_t>> batch;
};

struct M4Pieces {
  M4Pieces(const Project& project, const MarkedScript& marked, const Strings& check_macros);

  std::map<std::string, M4File> files;  ///< By the names that the user is shown.
  std::vector<M4Piece> all;             ///< In the order of the text.
  std::set<std::string> other_words;    ///< The words that stand outside every check.
  std::set<std::string> other_results;  ///< The checks whose result is read there.
};

}  // namespace kfeat
