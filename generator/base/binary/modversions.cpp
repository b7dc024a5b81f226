#include "base/binary/modversions.hpp"

namespace kfeat {
namespace {

using Crcs = std::map<std::string, uint32_t>;

// The NUL-terminated name at the start of `bytes`; empty if there is none.
std::string name_at(std::string_view bytes) {
  const size_t end = bytes.find('\0');
  if (end == std::string_view::npos) return "";
  const auto printable = [](char c) { return c > ' ' && c <= '~'; };
  return std::all_of(bytes.begin(), bytes.begin() + end, printable)
             ? std::string(bytes.substr(0, end))
             : "";
}

// { unsigned long crc; char name[64 - sizeof(long)]; }
std::optional<Crcs> fixed_records(const ElfFile& module, std::string_view bytes) {
  constexpr size_t kSize = 64;
  if (bytes.size() % kSize != 0) return std::nullopt;
  Crcs crcs;
  for (; !bytes.empty(); bytes.remove_prefix(kSize)) {
    const std::string name = name_at(bytes.substr(module.word_size(), kSize - module.word_size()));
    if (name.empty()) return std::nullopt;
    crcs[name] = static_cast<uint32_t>(module.number(bytes.substr(0, module.word_size())));
  }
  return crcs;
}

// { u32 size; u32 crc; char name[]; }, each padded to four bytes; zeros end the list.
std::optional<Crcs> variable_records(const ElfFile& module, std::string_view bytes) {
  Crcs crcs;
  while (bytes.find_first_not_of('\0') != std::string_view::npos) {
    if (bytes.size() < 12) return std::nullopt;
    const uint64_t size = module.number(bytes.substr(0, 4));
    const std::string name = name_at(bytes.substr(8));
    if (name.empty() || size > bytes.size() || size != (8 + name.size() + 4) / 4 * 4)
      return std::nullopt;
    crcs[name] = static_cast<uint32_t>(module.number(bytes.substr(4, 4)));
    bytes.remove_prefix(size);
  }
  return crcs;
}

// An array of u32, and the names in the same order.
std::optional<Crcs> extended_records(const ElfFile& module, std::string_view numbers) {
  std::string_view names = module.section("__version_ext_names").value_or("");
  Crcs crcs;
  for (; numbers.size() >= 4; numbers.remove_prefix(4)) {
    const std::string name = name_at(names);
    if (name.empty()) return std::nullopt;
    crcs[name] = static_cast<uint32_t>(module.number(numbers.substr(0, 4)));
    names.remove_prefix(name.size() + 1);
  }
  return crcs;
}

}  // namespace

Versions read_versions(const ElfFile& module) {
  const auto table = module.section("__versions");
  const auto extended = module.section("__version_ext_crcs");
  if (!table && !extended) return {};
  std::optional<Crcs> crcs =
      extended ? extended_records(module, *extended) : variable_records(module, *table);
  if (!crcs && !extended) crcs = fixed_records(module, *table);
  if (!crcs) return {Versions::Form::unreadable};
  return {table ? Versions::Form::table : Versions::Form::extended, std::move(*crcs)};
}

}  // namespace kfeat
