#pragma once

#include "drift/successor_likeness.hpp"

// Places where the headers themselves point from an old name to another.
namespace kfeat {

/// The name that a macro or an inline function stands for, if it does no more than call or name it.
std::string wrapped_name(const HeaderIndex& index, const Declared& entry);

/// The names that stand in `after` where `word` stood in `before`, on lines that are otherwise the
/// same and are no declarations. There is one entry for each such line.
Strings replacements_in_lines(std::string_view word, std::string_view before,
                              std::string_view after);

/// The name that the comment above or on this line tells the reader to use instead, or "".
std::string advised_name(std::string_view header, uint32_t line);

}  // namespace kfeat
