#pragma once

#include <functional>

#include "base/support/files.hpp"

// .deb, .rpm, tar and compressed files, through libarchive. Nothing in them is ever run.
namespace kfeat {

/// Whether the file is named like a .deb, an .rpm or a tar archive.
bool is_package(const fs::path& path);

/// Unpacks a package's files below `root`, with their times and without their owners. Throws
/// `bad_input` for an entry that would land outside, or once `budget` bytes are used up.
void unpack(const fs::path& package, const fs::path& root, int64_t& budget);

/// The path of the first entry for which `wanted` holds; empty if there is none.
std::string find_entry(const fs::path& package,
                       const std::function<bool(std::string_view)>& wanted);

/// The content of the first small file whose path ends with `suffix`; in a .deb, only the inner
/// archive whose name begins with `part` is searched.
std::optional<std::string> peek(const fs::path& package, std::string_view suffix,
                                std::string_view part = "data.tar");

/// A file's content, less its gzip, xz or zstd compression if it has any. Throws `bad_input` for
/// one that cannot be read or that grows past `limit` bytes.
std::string read_decompressed(const fs::path& path, size_t limit);

}  // namespace kfeat
