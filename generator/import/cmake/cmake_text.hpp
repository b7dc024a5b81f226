#pragma once

#include "import/checks/checks.hpp"
#include "import/cmake/cmake_effects.hpp"

namespace kfeat {

/// The comments of a CMake project, and the calls that it can do without.
class CMakeText : public ProjectText {
 public:
  /// `wrappers` are the functions that compile a snippet, and `found` is what the trace showed.
  CMakeText(const Project& project, const WrittenFiles& files,
            const std::set<std::string>& wrappers, const ProjectChecks& found);

  Background background(const std::string& place) const override;
  std::vector<Passage> passages(const Remainder& remainder) const override;

 private:
  struct CheckCall {
    Passage passage;               ///< It has a reason if it must stay whatever the pack does.
    std::set<std::string> macros;  ///< Those that it defines.
    std::set<std::string> words;   ///< Those of its arguments.
  };

  std::map<std::string, Strings> lines_;
  std::vector<CheckCall> calls_;
  std::set<std::string> other_words_;  ///< Those of all other commands.
};

}  // namespace kfeat
