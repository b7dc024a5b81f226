#pragma once

#include "drift/successor_likeness.hpp"

// Places where the headers themselves point from an old name to another.
namespace kfeat {

/// The name that a macro or an inline function stands for, if it does no more than call or name it.
/// For a struct that is declared in a typedef, it is the typedef's name. `header` is the text of
/// the file that declares it.
std::string wrapped_name(const HeaderIndex& index, const Declared& entry, std::string_view header);

/// The names that stand in `after` where `word` stood in `before`, on lines that are otherwise the
/// same and are no declarations. There is one entry for each such line.
Strings replacements_in_lines(std::string_view word, std::string_view before,
                              std::string_view after);

/// The reason to give for a name that is among such replacements.
std::string describe_replacement(const Strings& replacements, const std::string& name);
/// The vote that has more than all the others together, or "".
std::string majority(const Strings& votes);

/// Adds the text's names that are the word with more words around it, as `a_word` and `word_b` are.
void add_longer_names(std::string_view word, std::string_view text, std::set<std::string>& names);

/// The name that the comment above or on this line tells the reader to use instead, or "".
std::string advised_name(std::string_view header, uint32_t line);

}  // namespace kfeat
