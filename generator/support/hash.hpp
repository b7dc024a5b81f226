#pragma once

#include "support/files.hpp"

namespace kfeat {

/// Digests a list part by part. The boundaries between the parts count.
class Digest {
 public:
  void add(std::initializer_list<std::string_view> parts);
  std::string hex() const;

 private:
  std::string pending_;
};

/// A 128-bit digest, as 32 hex digits.
std::string digest(std::string_view content);
/// The digest of a list, in which the boundaries between the parts count.
std::string digest_parts(const Strings& parts);
/// The digest of a file's content, or an empty string if it cannot be read.
std::string digest_file(const fs::path& path);

}  // namespace kfeat
