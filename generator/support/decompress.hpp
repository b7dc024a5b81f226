#pragma once

#include "support/files.hpp"

namespace kfeat {

/// A file's content, less its gzip, xz or zstd compression if it has any. Throws `bad_input` for
/// one that cannot be read or that grows past `limit` bytes.
std::string read_decompressed(const fs::path& path, size_t limit);

}  // namespace kfeat
