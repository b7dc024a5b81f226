#pragma once

#include <filesystem>
#include <utility>

#include "base/support/error.hpp"
#include "base/support/text.hpp"

namespace kfeat {

namespace fs = std::filesystem;

/// A file could not be written.
struct WriteError : Error {
  /// The cause is taken from `errno`, unless another number is given.
  explicit WriteError(const fs::path& path, int number = errno);
  std::string cause;
};

/// A file or folder may be there, but could not be looked at. The helpers below throw it for every
/// failure but ENOENT and ENOTDIR, so that "cannot read" is never taken for "absent".
struct ReadError : Error {
  explicit ReadError(const fs::path& path, int number = errno);
};

/// Owns a file descriptor.
class Fd {
 public:
  explicit Fd(int fd = -1) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd();
  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// A private folder that is removed with its owner. Its path is one that Kbuild can take.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();
  const fs::path& path() const { return path_; }
  /// Makes a new, empty folder inside.
  fs::path make_folder();

 private:
  fs::path path_;
  int folders_ = 0;
};

/// New content for a file, which takes its place whole on `commit`, or not at all.
class AtomicFile {
 public:
  AtomicFile(fs::path path, std::string_view content);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();
  void commit();

  /// Whether this is the name of new content that has not taken its place.
  static bool is_staged(const fs::path& path);
  /// Removes what processes that were killed had staged in the folder.
  static void remove_abandoned(const fs::path& folder);

 private:
  fs::path path_;
  std::string staged_;
  Fd fd_;  ///< locked, which shows that the file has a living owner
};

/// The most that a file typed by a user may hold.
constexpr size_t kMaxInputBytes = size_t{8} << 20;

/// The content of a regular file, or nothing if there is no such file.
std::optional<std::string> try_read(const fs::path& path);
/// As `try_read`, for a file whose absence is a fault of the machine.
std::string read_file(const fs::path& path);
/// Reads a file that a user typed, without its byte-order mark and with LF line ends.
std::string read_input(const fs::path& path, size_t limit = kMaxInputBytes);
void write_file(const fs::path& path, std::string_view content);
bool write_all(int fd, std::string_view content);

bool path_exists(const fs::path& path);
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool same_file(const fs::path& a, const fs::path& b);
/// Whether `path` is `folder` or lies below it, by their spelling alone.
bool is_within(const fs::path& path, const fs::path& folder);
/// The entries of a folder, sorted; none if there is no such folder.
std::vector<fs::path> list_folder(const fs::path& folder);
/// Absolute, with links resolved as far as the path exists.
fs::path real_path(const fs::path& path);
/// A path as a user typed it, with `~` expanded and no trailing slash.
fs::path user_path(std::string_view typed);
/// Whether the name ends in this suffix, such as ".toml", in upper or lower case.
bool has_suffix(const fs::path& path, std::string_view suffix);
/// Whether make and Kbuild's shell lines can carry the path unquoted.
bool is_make_safe(const fs::path& path);
/// Every executable of this name on PATH, in order; a name with a slash stands for itself.
std::vector<fs::path> find_programs(const std::string& name);

}  // namespace kfeat
