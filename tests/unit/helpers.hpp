#pragma once

#include <gtest/gtest.h>

#include "base/support/error.hpp"
#include "base/support/files.hpp"
#include "base/support/text.hpp"

namespace kfeat {

/// The message of the `Error` that `action` throws, which must have this exit code.
template <typename Action>
std::string error_of(Exit code, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  return "(nothing was thrown)";
}

/// Gives each test an empty folder.
class InFolder : public testing::Test {
 protected:
  fs::path folder() const { return real_path(temp_.path()); }

  /// Writes a file, and the folders above it.
  fs::path put(const fs::path& name, std::string_view content = "") const {
    fs::path path = folder() / name;
    fs::create_directories(path.parent_path());
    write_file(path, content);
    return path;
  }

 private:
  TempDir temp_;
};

}  // namespace kfeat
