#pragma once

#include <map>

#include "engine/evaluate/engine.hpp"

namespace kfeat {

/// A header that declares a name, with the declarations that it gives.
struct DeclaringHeader {
  std::string header;  ///< what to include
  std::vector<Declaration> declarations;
  Strings includes;  ///< The headers with which the declarations were found.
};

/// False for a header that other headers include and a driver should not. One in asm-generic/, for
/// example, serves only some architectures.
bool is_for_drivers(const std::string& header);

/// Calls `visit` with the path and the text of each header below the folders.
void for_each_header(const std::vector<fs::path>& folders,
                     const std::function<void(const fs::path&, std::string_view)>& visit);

/// Whether the text has this identifier, other than as a part of a longer one.
bool has_word(std::string_view text, std::string_view word);

/// The target's headers that have the same file name as this one, in another folder.
Strings headers_of_like_name(const std::string& header, Target& target);

/// For each name ("x" or "struct x"), a few headers whose text seems to declare it, the likeliest
/// first. A name that none seems to declare has no entry.
std::map<std::string, Strings> propose_headers(const Strings& names, Target& target);

/// Finds, among all the target's headers, one that declares each name ("x" or "struct x"). A text
/// search proposes headers, and the preprocessor confirms them. `refuted`, if given, gets the
/// proposals that it did not confirm.
std::map<std::string, DeclaringHeader> find_declaring_headers(
    const Strings& names, Engine& engine, std::vector<DeclarationQuery>* refuted = nullptr);

}  // namespace kfeat
