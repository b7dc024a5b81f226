#pragma once

#include "support/text.hpp"

namespace kfeat {

/// A list of arbitrary bytes as one string of netstrings. Records nest. Compiler output need not
/// be UTF-8, which rules JSON out for what the cache keeps.
std::string pack_record(const Strings& fields);
void append_field(std::string& record, std::string_view field);
/// The fields of a record, padded with empty ones to at least `count`.
std::vector<std::string_view> record_fields(std::string_view text, size_t count = 0);
/// As `record_fields`, with copies.
Strings unpack_record(std::string_view text, size_t count = 0);

}  // namespace kfeat
