#include "base/binary/kmod.hpp"

#include <libkmod.h>

namespace kfeat {
namespace {

using Module = std::unique_ptr<kmod_module, kmod_module* (*)(kmod_module*)>;

// This machine's modprobe.d says nothing about the target, so no configuration is read.
std::shared_ptr<kmod_ctx> make_context(const fs::path& folder) {
  const char* const no_config = nullptr;
  std::shared_ptr<kmod_ctx> context(kmod_new(folder.c_str(), &no_config), kmod_unref);
  if (!context) throw broken("libkmod cannot open {}", folder.string());
  kmod_set_log_priority(context.get(), 0);
  return context;
}

// Calls `visit` with each entry of a libkmod list, which is then freed by `release`.
template <typename Release, typename Visit>
void consume(kmod_list* list, Release release, Visit visit) {
  const std::unique_ptr<kmod_list, Release> owner(list, release);
  for (kmod_list* entry = list; entry != nullptr; entry = kmod_list_next(list, entry)) visit(entry);
}

}  // namespace

std::optional<KmodInfo> read_with_kmod(const fs::path& path) {
  // A context holds one module of a name, so each file gets its own.
  const auto context = make_context(fs::absolute(path).parent_path());
  kmod_module* opened = nullptr;
  if (kmod_module_new_from_path(context.get(), path.c_str(), &opened) < 0) return std::nullopt;
  const Module module(opened, kmod_module_unref);
  KmodInfo info;
  kmod_list* list = nullptr;
  if (kmod_module_get_info(module.get(), &list) < 0) return std::nullopt;
  consume(list, kmod_module_info_free_list, [&](kmod_list* entry) {
    const char* value = kmod_module_info_get_value(entry);
    info.modinfo.emplace(kmod_module_info_get_key(entry), value != nullptr ? value : "");
  });
  list = nullptr;
  kmod_module_get_symbols(module.get(), &list);
  consume(list, kmod_module_symbols_free_list, [&](kmod_list* entry) {
    info.exports.emplace(kmod_module_symbol_get_symbol(entry),
                         static_cast<uint32_t>(kmod_module_symbol_get_crc(entry)));
  });
  return info;
}

// libkmod finds nothing in an index that it cannot read, and does not say so. An index begins with
// a magic number, a version, and the offset of its root node, which depmod writes last.
static bool is_whole_index(const fs::path& path) {
  const std::string bytes = try_read(path).value_or("");
  if (bytes.size() < 12) return false;
  uint32_t root = 0;
  for (const char byte : bytes.substr(8, 4)) root = root << 8 | static_cast<unsigned char>(byte);
  return (root & 0x0FFFFFFF) <= bytes.size();
}

ModuleIndex::ModuleIndex(const fs::path& root, const std::string& release)
    : root_(root, release), folder_(root_.release_folder()) {
  for (const char* index : {"modules.dep.bin", "modules.symbols.bin", "modules.alias.bin"}) {
    if (is_whole_index(folder_ / index)) continue;
    throw broken(
        "cannot tell which modules modprobe would pick for {0}: {1} has no {2}\n"
        "fix: run 'depmod -b ROOT {0}', with the ROOT that holds lib/modules",
        release, folder_.string(),
        is_file(folder_ / index) ? fmt::format("whole {}", index) : index);
  }
  context_ = make_context(folder_);
}

std::vector<std::pair<std::string, fs::path>> ModuleIndex::lookup(const std::string& alias) const {
  kmod_list* list = nullptr;
  if (kmod_module_new_from_lookup(context_.get(), alias.c_str(), &list) < 0) {
    throw broken("libkmod cannot look up {} in {}\nfix: run depmod again", alias, folder_.string());
  }
  std::vector<std::pair<std::string, fs::path>> files;
  consume(list, kmod_module_unref_list, [&](kmod_list* entry) {
    const Module module(kmod_module_get_module(entry), kmod_module_unref);
    const char* path = kmod_module_get_path(module.get());
    files.emplace_back(kmod_module_get_name(module.get()),
                       path != nullptr ? root_.resolve_indexed(path) : fs::path());
  });
  return files;
}

}  // namespace kfeat
