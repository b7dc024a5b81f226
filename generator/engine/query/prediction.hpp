#pragma once

#include "base/ctext/header_index.hpp"
#include "engine/query/query.hpp"

// What the text of the headers tells about a query before it is compiled.
namespace kfeat {

/// A guess that the check will fail. It only chooses the file that the check goes in, so a wrong
/// guess costs a parse and changes no answer.
bool predict_failure(const ExpectedDeclaration& expected, const HeaderIndex& index);
/// A guess at the declared functions that a call of the macro leads to.
Strings likely_callees(std::string_view macro, const HeaderIndex& index);

}  // namespace kfeat
