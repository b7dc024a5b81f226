#include <fstream>

#include "verify/file_rules.hpp"

// libarchive hides the options that a file was packed with, so they are read from its header.
namespace kfeat {
namespace {

// Enough of the file for xz's stream header and the longest block header, padded with zeros.
std::string file_start(const fs::path& path) {
  std::string bytes(2048, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (file.gcount() == 0) throw bad_input("cannot read {}", path.string());
  return bytes;
}

// What the kernel's xz decoder lacks for this file; empty if it can unpack it.
std::string xz_obstacle(std::string_view bytes, const Kernel& kernel) {
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(bytes.at(at)); };
  constexpr int kCrc32 = 1;
  constexpr int kCrc64 = 4;
  if (byte(7) > kCrc32) {
    return fmt::format("its xz check is {}, and the kernel knows only CRC32",
                       byte(7) == kCrc64 ? "CRC64" : "SHA-256");
  }
  // The first block's header has its flags, up to two sizes of variable length, and the filters.
  const unsigned flags = byte(13);
  const unsigned filters_before_lzma2 = flags & 3;
  if (filters_before_lzma2 == 0) return "";
  size_t at = 14;
  for (const unsigned has_size : {0x40U, 0x80U}) {
    for (bool more = (flags & has_size) != 0; more; ++at) more = (byte(at) & 0x80) != 0;
  }
  static const std::map<int, std::string> kBranchFilters = {
      {4, "X86"},      {5, "POWERPC"}, {6, "IA64"},   {7, "ARM"},
      {8, "ARMTHUMB"}, {9, "SPARC"},   {10, "ARM64"}, {11, "RISCV"}};
  const auto filter = kBranchFilters.find(byte(at));
  const bool has_options = byte(at + 1) != 0;
  const bool known = filters_before_lzma2 == 1 && filter != kBranchFilters.end() && !has_options &&
                     kernel.enabled("CONFIG_XZ_DEC_" + filter->second);
  return known ? "" : "it is packed with an xz filter that the kernel lacks";
}

// Of gzip's optional fields, the kernel skips only the file's name.
std::string gzip_obstacle(std::string_view bytes) {
  constexpr int kChecksumExtraOrComment = 0x02 | 0x04 | 0x10;
  return (bytes[3] & kChecksumExtraOrComment) != 0
             ? "its gzip header has a field that the kernel does not skip"
             : "";
}

}  // namespace

void check_compression(const ModuleFile& module, const Loader& loader, Verification& found) {
  const Kernel& kernel = loader.kernel;
  if (!kernel.enabled("CONFIG_MODULE_DECOMPRESS")) return;
  // kmod itself unpacks any format but the one that the kernel was configured for.
  const std::string bytes = file_start(module.path);
  std::string obstacle;
  std::string packer;
  if (kernel.enabled("CONFIG_MODULE_COMPRESS_XZ") && bytes.starts_with("\3757zXZ")) {
    obstacle = xz_obstacle(bytes, kernel);
    packer = "xz --check=crc32 --lzma2=dict=1MiB";
  } else if (kernel.enabled("CONFIG_MODULE_COMPRESS_GZIP") && bytes.starts_with("\x1f\x8b")) {
    obstacle = gzip_obstacle(bytes);
    packer = "gzip -n";
  }
  if (obstacle.empty()) return;
  // Debian 12's DKMS packs modules so, and its kmod 30 loads them.
  found.notes.push_back(
      fmt::format("{}, so it will not load with kmod 31 or later, which leaves the unpacking to "
                  "the kernel; pack it with '{}'",
                  obstacle, packer));
}

}  // namespace kfeat
