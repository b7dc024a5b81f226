#include "base/support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "base/support/environment.hpp"
#include "base/support/error.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kStagedPrefix = ".kfeat-";

// NFS and quotas may report a failed write only when a descriptor of the file is closed.
bool write_through(const Fd& fd, std::string_view content) {
  if (!fd || !write_all(fd.get(), content)) return false;
  const int copy = fcntl(fd.get(), F_DUPFD_CLOEXEC, 0);
  return copy >= 0 && close(copy) == 0;
}

bool means_absent(int number) {
  return number == ENOENT || number == ENOTDIR;
}

// The type bits of the file's mode, or 0 if there is no such file.
mode_t type_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return status.st_mode & S_IFMT;
  if (!means_absent(errno)) throw ReadError(path);
  return 0;
}

// The path passes through make, the shell, and options such as -Wp,-MD,FILE.
bool suits_temporary_files(const fs::path& path) {
  return std::ranges::all_of(path.native(), [](char c) {
    return is_identifier_char(c) || contains("/.+-", {&c, 1});
  });
}

}  // namespace

ReadError::ReadError(const fs::path& path, int number)
    : Error(broken("cannot read {}: {}{}", path.string(), std::strerror(number),
                   number == EACCES
                       ? "\nfix: make it, and the folders above it, readable to this user"
                       : "")) {}

WriteError::WriteError(const fs::path& path, int number)
    : Error(broken("cannot write {}: {}", path.string(), std::strerror(number))),
      cause(std::strerror(number)) {}

Fd& Fd::operator=(Fd&& other) noexcept {
  std::swap(fd_, other.fd_);
  return *this;
}

Fd::~Fd() {
  const int saved = errno;
  if (fd_ >= 0) close(fd_);
  errno = saved;
}

TempDir::TempDir() {
  for (const fs::path base : {get_env("TMPDIR"), std::string("/tmp"), std::string("/var/tmp")}) {
    if (base.empty() || !suits_temporary_files(real_path(base))) continue;
    std::string name = real_path(base) / "kfeat-XXXXXX";
    if (mkdtemp(name.data()) != nullptr) {
      path_ = name;
      return;
    }
  }
  throw broken("cannot make a temporary folder: {}\nfix: set TMPDIR to a writable folder",
               std::strerror(errno));
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::make_folder() {
  fs::path folder = path_ / std::to_string(++folders_);
  if (mkdir(folder.c_str(), 0700) != 0) {
    throw broken("cannot make {}: {}", folder.string(), std::strerror(errno));
  }
  return folder;
}

AtomicFile::AtomicFile(fs::path path, std::string_view content) : path_(std::move(path)) {
  staged_ = path_.parent_path() /
            fmt::format("{}{}-{:x}", kStagedPrefix, getpid(), std::random_device()());
  fd_ = Fd(open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (fd_) flock(fd_.get(), LOCK_EX | LOCK_NB);
  if (!write_through(fd_, content)) {
    const int cause = errno;
    if (fd_) unlink(staged_.c_str());
    throw WriteError(path_, cause);
  }
}

AtomicFile::~AtomicFile() {
  if (!staged_.empty()) unlink(staged_.c_str());
}

void AtomicFile::commit() {
  if (rename(staged_.c_str(), path_.c_str()) != 0) throw WriteError(path_);
  staged_.clear();
}

bool AtomicFile::is_staged(const fs::path& path) {
  const std::string name = path.filename();
  if (!name.starts_with(kStagedPrefix)) return false;
  const auto parts = split(std::string_view(name).substr(kStagedPrefix.size()), '-');
  return parts.size() == 2 && parse_integer(parts[0]) && !parts[1].empty() &&
         parts[1].find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void AtomicFile::remove_abandoned(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (!is_staged(path)) continue;
    const Fd fd(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    if (fd && flock(fd.get(), LOCK_EX | LOCK_NB) == 0) unlink(path.c_str());
  }
}

std::optional<std::string> try_read(const fs::path& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!fd && means_absent(errno)) return std::nullopt;
  if (!fd || fstat(fd.get(), &status) != 0) throw ReadError(path);
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  std::string content(static_cast<size_t>(status.st_size), '\0');
  size_t size = 0;
  while (size < content.size()) {
    const ssize_t got = read(fd.get(), content.data() + size, content.size() - size);
    if (got < 0) throw ReadError(path);
    if (got == 0) break;
    size += static_cast<size_t>(got);
  }
  content.resize(size);
  return content;
}

std::string read_file(const fs::path& path) {
  if (auto content = try_read(path)) return std::move(*content);
  throw ReadError(path);
}

std::string read_input(const fs::path& path, size_t limit) {
  std::error_code error;
  if (const auto size = fs::file_size(path, error); !error && size > limit) {
    throw bad_input("{}: the file is larger than the limit of {} MiB", path.string(), limit >> 20);
  }
  std::optional<std::string> content;
  try {
    content = try_read(path);
  } catch (const ReadError& failure) {
    throw Error(Exit::bad_input, failure.what());
  }
  if (!content) {
    throw bad_input("cannot read {}: {}", path.string(),
                    errno == EINVAL ? "not a regular file" : std::strerror(errno));
  }
  if (content->find('\0') != std::string::npos) {
    throw bad_input("{}:1: the file is binary or UTF-16; save it as UTF-8 text", path.string());
  }
  if (content->starts_with("\xEF\xBB\xBF")) content->erase(0, 3);
  return replace_all(*content, "\r\n", "\n");
}

void write_file(const fs::path& path, std::string_view content) {
  const Fd fd(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!write_through(fd, content)) throw WriteError(path);
}

bool write_all(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t done = write(fd, content.data(), content.size());
    if (done < 0) return false;  // Only a signal that ends the run causes EINTR.
    content.remove_prefix(static_cast<size_t>(done));
  }
  return true;
}

bool path_exists(const fs::path& path) {
  return type_of(path) != 0;
}

bool is_file(const fs::path& path) {
  return type_of(path) == S_IFREG;
}

bool is_folder(const fs::path& path) {
  return type_of(path) == S_IFDIR;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string& text = path.native();
  const size_t size = folder.native().size();
  return size > 0 && text.starts_with(folder.native()) &&
         (text.size() == size || text[size] == '/');
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    entries.push_back(it->path());
  }
  if (error && !means_absent(error.value())) throw ReadError(folder, error.value());
  std::ranges::sort(entries);
  return entries;
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path resolved = fs::weakly_canonical(absolute, error);
  return error ? absolute : resolved;
}

fs::path user_path(std::string_view typed) {
  while (typed.size() > 1 && typed.ends_with('/')) typed.remove_suffix(1);
  if (typed == "~" || typed.starts_with("~/")) return get_env("HOME").append(typed.substr(1));
  return typed;
}

bool has_suffix(const fs::path& path, std::string_view suffix) {
  return strcasecmp(path.extension().c_str(), std::string(suffix).c_str()) == 0;
}

bool is_make_safe(const fs::path& path) {
  return path.native().find_first_of(" \t\n\"'`$#%&()*:;<>=?[\\]|") == std::string::npos;
}

std::vector<fs::path> find_programs(const std::string& name) {
  const std::string search = contains(name, "/") ? "" : get_env("PATH", "/usr/bin:/bin");
  std::vector<fs::path> found;
  for (const auto folder : split(search, ':')) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && is_file(path)) found.push_back(fs::absolute(path));
  }
  return found;
}

}  // namespace kfeat
