#pragma once

#include "engine/preprocessed.hpp"
#include "engine/query.hpp"

// Guesses, from the headers' text, at what the compiler will say. A guess only chooses the file
// that a check goes in, so a wrong one costs a parse and changes no answer.
namespace kfeat {

bool likely_to_compile(const Query& check, const Preprocessed& unit);
/// The declared functions that the macro's definition leads to.
Strings likely_callees(std::string_view macro, const Preprocessed& unit);

}  // namespace kfeat
