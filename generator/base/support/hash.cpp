#include "base/support/hash.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>

namespace kfeat {
namespace {

std::string to_hex(XXH128_hash_t hash) {
  std::string text(32, '0');
  for (size_t i = 0; i < text.size(); ++i)
    text[i] = "0123456789abcdef"[((i < 16 ? hash.high64 : hash.low64) >> (60 - 4 * (i % 16))) & 15];
  return text;
}

}  // namespace

std::string digest(std::string_view content) {
  return to_hex(XXH3_128bits(content.data(), content.size()));
}

std::string digest_file(const fs::path& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  if (XXH3_128bits_reset(state.get()) != XXH_OK) return "";
  static thread_local std::array<char, 65536> buffer;
  for (ssize_t left = status.st_size, got = 1; left > 0 && got > 0; left -= got) {
    got = read(fd.get(), buffer.data(), buffer.size());
    if (got < 0) return "";
    XXH3_128bits_update(state.get(), buffer.data(), static_cast<size_t>(got));
  }
  return to_hex(XXH3_128bits_digest(state.get()));
}

}  // namespace kfeat
