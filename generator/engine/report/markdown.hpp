#pragma once

#include "base/support/text.hpp"

// Text that stays text in Markdown, in a table's cell too.
namespace kfeat {

std::string markdown_text(std::string_view text);
/// A name, as code if that is safe.
std::string markdown_code(std::string_view text);
/// The first row is the table's head.
std::string markdown_table(const std::vector<Strings>& rows);
/// A fenced block that its content cannot close.
std::string markdown_block(std::string_view text, std::string_view language = "");

}  // namespace kfeat
