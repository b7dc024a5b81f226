#include "base/binary/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>

#include "base/process/signals.hpp"

namespace kfeat {
namespace {

using Handle = std::unique_ptr<archive, int (*)(archive*)>;

// Each entry costs this many bytes of the budget, which thus limits the number of files too.
constexpr int64_t kEntryCost = 4096;

std::string cause(archive* handle) {
  const char* text = archive_error_string(handle);
  return text != nullptr ? text : "it is damaged";
}

// The entries of a package; of a .deb, those of the tar file inside its ar file.
class Reader {
 public:
  Reader(const fs::path& package, std::string_view part) : package_(package) {
    if (!is_file(package)) throw bad_input("there is no file {}", package.string());
    check(outer_.get(), archive_read_open_filename(outer_.get(), package.c_str(), buffer_.size()));
    if (package.extension() != ".deb") return;
    while (archive_entry* entry = next()) {
      if (!std::string_view(archive_entry_pathname(entry)).starts_with(part)) continue;
      inner_ = make();
      check(inner_.get(), archive_read_open(inner_.get(), this, nullptr, pull, nullptr));
      return;
    }
    throw bad_input("cannot read {}: it has no {}", package.string(), part);
  }

  archive_entry* next() {
    check_interrupt();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(current(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    check(current(), status);
    if (archive_entry_pathname(entry) == nullptr)
      throw bad_input("cannot read {}: an entry has no name", package_.string());
    return entry;
  }

  // The next piece of the entry's content; empty at its end.
  std::string_view read() {
    const la_ssize_t got = archive_read_data(current(), piece_.data(), piece_.size());
    check(current(), got < 0 ? ARCHIVE_FATAL : ARCHIVE_OK);
    return {piece_.data(), static_cast<size_t>(got)};
  }

 private:
  static Handle make() {
    Handle handle(archive_read_new(), archive_read_free);
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_lzma,
                               archive_read_support_filter_zstd, archive_read_support_filter_rpm,
                               archive_read_support_format_ar, archive_read_support_format_cpio,
                               archive_read_support_format_tar}) {
      support(handle.get());
    }
    return handle;
  }

  static la_ssize_t pull(archive* /*inner*/, void* data, const void** buffer) {
    auto& self = *static_cast<Reader*>(data);
    *buffer = self.buffer_.data();
    return archive_read_data(self.outer_.get(), self.buffer_.data(), self.buffer_.size());
  }

  archive* current() const { return inner_ ? inner_.get() : outer_.get(); }

  void check(archive* handle, int status) const {
    if (status < ARCHIVE_WARN)
      throw bad_input("cannot read {}: {}", package_.string(), cause(handle));
  }

  fs::path package_;
  Handle outer_ = make();
  Handle inner_{nullptr, archive_read_free};
  std::array<char, 65536> buffer_{};
  std::array<char, 65536> piece_{};
};

fs::path place_below(const fs::path& root, const fs::path& name, const fs::path& package) {
  if (name.is_absolute() || has(name, "..")) {
    throw bad_input("{}: the entry {} would land outside the folder that it is unpacked into",
                    package.string(), name.string());
  }
  return (root / name).lexically_normal();
}

}  // namespace

bool is_package(const fs::path& path) {
  const bool named =
      has(Strings{".deb", ".rpm", ".tar", ".tgz", ".txz", ".tbz2"}, path.extension().string()) ||
      path.stem().extension() == ".tar";
  return named && !is_folder(path);
}

void unpack(const fs::path& package, const fs::path& root, int64_t& budget) {
  Reader reader(package, "data.tar");
  const Handle disk(archive_write_disk_new(), archive_write_free);
  archive_write_disk_set_options(disk.get(), ARCHIVE_EXTRACT_TIME |
                                                 ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                                 ARCHIVE_EXTRACT_SECURE_NODOTDOT);
  while (archive_entry* entry = reader.next()) {
    const std::string name = archive_entry_pathname(entry);
    archive_entry_set_pathname(entry, place_below(root, name, package).c_str());
    const char* link = archive_entry_hardlink(entry);
    const auto type = archive_entry_filetype(entry);
    if (link == nullptr && type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) continue;
    if (link != nullptr)
      archive_entry_set_hardlink(entry, place_below(root, link, package).c_str());
    archive_entry_set_perm(
        entry, type == AE_IFDIR || (archive_entry_perm(entry) & 0100) != 0 ? 0755 : 0644);
    budget -= kEntryCost + std::clamp<int64_t>(archive_entry_size(entry), 0, INT64_MAX / 2);
    if (budget < 0) {
      throw bad_input("{} is too large: it unpacks to more than the limit, at {}", package.string(),
                      name);
    }
    const auto check = [&](la_ssize_t status) {
      if (status >= ARCHIVE_WARN && archive_errno(disk.get()) != ENOSPC) return;
      if (archive_errno(disk.get()) == ENOSPC)
        throw broken("cannot unpack {}: no space left in {}", package.string(), root.string());
      const bool through_link = contains(cause(disk.get()), "symlink");
      throw bad_input("{}: the entry {} {}", package.string(), name,
                      through_link ? "would land outside the folder, through a link"
                                   : "cannot be unpacked: " + cause(disk.get()));
    };
    check(archive_write_header(disk.get(), entry));
    for (auto piece = reader.read(); !piece.empty(); piece = reader.read())
      check(archive_write_data(disk.get(), piece.data(), piece.size()));
    check(archive_write_finish_entry(disk.get()));
  }
}

std::string find_entry(const fs::path& package,
                       const std::function<bool(std::string_view)>& wanted) {
  Reader reader(package, "data.tar");
  while (archive_entry* entry = reader.next()) {
    if (wanted(archive_entry_pathname(entry))) return archive_entry_pathname(entry);
  }
  return "";
}

std::optional<std::string> peek(const fs::path& package, std::string_view suffix,
                                std::string_view part) {
  Reader reader(package, part);
  while (archive_entry* entry = reader.next()) {
    if (!std::string_view(archive_entry_pathname(entry)).ends_with(suffix) ||
        archive_entry_size(entry) <= 0 ||
        archive_entry_size(entry) > static_cast<int64_t>(kMaxInputBytes)) {
      continue;
    }
    std::string content;
    for (auto piece = reader.read(); !piece.empty(); piece = reader.read()) content += piece;
    return content;
  }
  return std::nullopt;
}

std::string read_decompressed(const fs::path& path, size_t limit) {
  if (!is_file(path)) throw bad_input("there is no file {}", path.string());
  const Handle reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_format_raw(reader.get());
  std::array<char, 65536> buffer{};
  archive_entry* entry = nullptr;
  la_ssize_t got = -1;
  std::string content;
  if (archive_read_open_filename(reader.get(), path.c_str(), buffer.size()) == ARCHIVE_OK &&
      archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    while ((got = archive_read_data(reader.get(), buffer.data(), buffer.size())) > 0) {
      content.append(buffer.data(), static_cast<size_t>(got));
      if (content.size() > limit) {
        throw bad_input("{} is larger than the limit of {} MiB", path.string(), limit >> 20);
      }
    }
  }
  if (got < 0) throw bad_input("cannot read {}: {}", path.string(), cause(reader.get()));
  return content;
}

}  // namespace kfeat
