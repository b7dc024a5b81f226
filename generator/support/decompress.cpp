#include "support/decompress.hpp"

#include <archive.h>

#include <array>
#include <memory>

#include "support/error.hpp"

namespace kfeat {

std::string read_decompressed(const fs::path& path, size_t limit) {
  if (!is_file(path)) throw bad_input("there is no file {}", path.string());
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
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
  if (got < 0) {
    const char* cause = archive_error_string(reader.get());
    throw bad_input("cannot read {}: {}", path.string(),
                    cause != nullptr ? cause : "it is damaged");
  }
  return content;
}

}  // namespace kfeat
