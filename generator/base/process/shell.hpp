#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// One word, as a POSIX shell must be given it.
std::string shell_quote(std::string_view word);
/// A command that can be pasted into a shell.
std::string shell_join(const Strings& argv);
/// The simple commands in a shell line, each as its words. Gives nothing for an open quote, or
/// where a word would need an expansion (`$x`, backquotes) to be known.
std::optional<std::vector<Strings>> shell_split(std::string_view line);

}  // namespace kfeat
