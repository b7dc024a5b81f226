#include "support/hash.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>

#include "support/record.hpp"

namespace kfeat {
namespace {

std::string hex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string digest(std::string_view content) {
  return hex(XXH3_128bits(content.data(), content.size()));
}

std::string digest_parts(const Strings& parts) {
  return digest(pack_record(parts));
}

std::string digest_file(const fs::path& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!fd || XXH3_128bits_reset(state.get()) != XXH_OK) return "";
  static thread_local std::array<char, 65536> buffer;
  ssize_t got = 0;
  while ((got = read(fd.get(), buffer.data(), buffer.size())) > 0) {
    XXH3_128bits_update(state.get(), buffer.data(), static_cast<size_t>(got));
  }
  return got < 0 ? "" : hex(XXH3_128bits_digest(state.get()));
}

}  // namespace kfeat
