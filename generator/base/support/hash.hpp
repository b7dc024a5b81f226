#pragma once

#include "base/support/files.hpp"
#include "base/support/record.hpp"

namespace kfeat {

/// A 128-bit digest, as 32 hex digits.
std::string digest(std::string_view content);
/// The digest of any value that a record can hold.
template <typename T>
std::string digest_of(const T& value) {
  return digest(to_record(value));
}
/// The digest of a file's content, or an empty string if it cannot be read.
std::string digest_file(const fs::path& path);

}  // namespace kfeat
