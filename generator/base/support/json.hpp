#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/support/text.hpp"

namespace kfeat {

/// Objects keep their members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Throws `bad_input`, naming `file`, for text that is not JSON.
Json parse_json(std::string_view text, const std::string& file);
/// The value as text; an `indent` of -1 gives one line. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& json, int indent = 2);
/// Whether JSON, and so a template, can carry the text unchanged.
bool is_utf8(std::string_view text);
/// A string, or null for an empty one.
Json text_or_null(std::string_view text);
/// Adds a member that the object does not have yet. Unlike `[]`, it does not search the others.
void add_member(Json& object, std::string name, Json value);

// Stored files may come from a release that lacked a member, so these accept its absence.

/// The member of this name, or null.
const Json& member(const Json& object, const char* name);
/// The member's text, or the spelling of a member that is not a string; empty for null.
std::string text_at(const Json& object, const char* name);
Strings texts_at(const Json& object, const char* name);

}  // namespace kfeat
