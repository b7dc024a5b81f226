#pragma once

#include "engine/probe/probe.hpp"

// Writes probes as the TOML that pack_file.hpp reads.
namespace kfeat {

/// The probe's table. Keys that `shared` already gives at the top of the file are left out, and so
/// are the probe's `file_includes`, which no table can hold.
std::string exact_table_text(const Probe& probe, const Question& shared = {});
/// The same for people to read: the `doc` takes one line, and C of several lines ends in a newline.
std::string table_text(const Probe& probe, const Question& shared = {});

/// The settings that most of the `code` and `header` probes have in common, to stand once at the
/// top of their file. It is meant for probes that the compiler alone decides, as imported ones are.
Question shared_settings(const Probes& probes);
/// Those settings as the keys above a file's first table. It is empty if there are none.
std::string shared_settings_text(const Question& shared);

/// Any text as comment lines of a readable width.
std::string comment_text(std::string_view text);

}  // namespace kfeat
