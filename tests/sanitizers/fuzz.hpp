#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace kfeat {

/// Each fuzzer defines this.
void fuzz(std::string_view input);

/// Ends the run, so that libFuzzer saves the input, unless what `claim` says is true.
inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "it is not true that %s\n", claim);
  std::abort();
}

}  // namespace kfeat

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kfeat::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
