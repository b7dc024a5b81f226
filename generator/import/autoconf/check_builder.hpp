#pragma once

#include "import/autoconf/marks.hpp"
#include "import/autoconf/shell_values.hpp"
#include "import/autoconf/wrapper_body.hpp"

namespace kfeat {

/// Makes the check that a mark stands for, with the values that the script's variables have there.
/// What cannot be filled in becomes the check's obstacle.
class CheckBuilder {
 public:
  CheckBuilder(ShellValues& values, fs::path root) : values_(values), root_(std::move(root)) {}

  /// For a mark of kfeat_program, kfeat_question or kfeat_written_program. `actions_so_far` is how
  /// many actions of the project come before it.
  Check program(const Mark& mark, size_t actions_so_far);
  Check question(const Mark& mark);
  Check written_program(const Mark& mark, const WrapperBody& body, size_t actions_so_far);

  Strings notes;  ///< What was taken for granted, each as a sentence.

 private:
  Check whole_file(const std::string& program, const Strings& options, size_t actions_so_far);
  std::string filled(const std::optional<std::string>& text, std::string_view what, Check& check);
  void set_flags(Check& check, const std::string& flags);
  void set_include_path(Check& check, const std::string& flags);

  ShellValues& values_;
  fs::path root_;  ///< The project's folder.
};

}  // namespace kfeat
