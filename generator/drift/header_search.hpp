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

/// Calls `visit` with the path and the text of each header below the folders.
void for_each_header(const std::vector<fs::path>& folders,
                     const std::function<void(const fs::path&, std::string_view)>& visit);

/// Finds, among all the target's headers, one that declares each name ("x" or "struct x"). A text
/// search proposes headers, and the preprocessor confirms them. `refuted`, if given, gets the
/// proposals that it did not confirm.
std::map<std::string, DeclaringHeader> find_declaring_headers(
    const Strings& names, Engine& engine, std::vector<DeclarationQuery>* refuted = nullptr);

}  // namespace kfeat
