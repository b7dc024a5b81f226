#include "target/packages/unpacked.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/binary/archive.hpp"
#include "base/process/lock.hpp"
#include "base/support/hash.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {
namespace {

constexpr int64_t kMaxUnpackedMebibytes = 4096;
constexpr int64_t kKeptBytes = int64_t{8} << 30;
constexpr const char* kMarker = ".kfeat-unpacked";  // written last; holds the size
constexpr const char* kFiles = "root";              // beside the marker, so that no entry forges it

void rebase_links(const fs::path& root) {
  std::vector<fs::path> links;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_symlink() && fs::read_symlink(entry).is_absolute()) links.push_back(entry);
  }
  for (const auto& link : links) {
    const fs::path inside = root / fs::read_symlink(link).lexically_normal().relative_path();
    if (std::error_code ignored; !fs::exists(fs::symlink_status(inside, ignored))) continue;
    fs::remove(link);
    fs::create_symlink(inside, link);
  }
}

// An object tree's Makefile names its source half, and in Debian itself, by absolute paths.
void rebase_makefile(const fs::path& makefile, const fs::path& root) {
  if (fs::is_symlink(makefile) || !is_file(makefile)) return;
  std::string text = read_file(makefile);
  constexpr size_t kLargestWrapper = 2048;
  if (text.size() > kLargestWrapper) return;
  for (size_t at = 1; (at = text.find('/', at)) != std::string::npos; ++at) {
    const std::string path = text.substr(at, text.find_first_of(" \t\n", at) - at);
    std::error_code ignored;
    if (!contains(" =", text.substr(at - 1, 1)) || path.size() < 2 ||
        !fs::exists(root.string() + path, ignored))
      continue;
    text.insert(at, root.string());
    at += root.string().size();
  }
  AtomicFile(makefile, text).commit();
}

void unpack_all(const Strings& packages, const fs::path& root, Console& console) {
  const int64_t limit =
      parse_integer(get_env("KFEAT_MAX_UNPACKED_MIB")).value_or(kMaxUnpackedMebibytes);
  int64_t budget = std::clamp<int64_t>(limit, 0, INT32_MAX) << 20;
  const auto unpack_one = [&](const fs::path& package) {
    console.progress("unpacking " + package.filename().string());
    try {
      unpack(package, root, budget);
    } catch (const Error& error) {
      if (budget >= 0) throw;
      throw bad_input("{}\nthe limit is {} MiB; KFEAT_MAX_UNPACKED_MIB sets another", error.what(),
                      limit);
    }
  };
  for (const auto& package : packages) unpack_one(package);
  // An OFED's source rpm holds its source as a tar file.
  for (const auto& path : list_folder(root)) {
    if (is_package(path) && !fs::is_symlink(path) && !ofed_version_in_name(path).empty())
      unpack_one(path);
  }
  rebase_links(root);
  for (const auto& tree :
       find_folders(root, [](const fs::path& dir) { return !release_of_tree(dir).empty(); })) {
    rebase_makefile(tree / "Makefile", root);
  }
}

int64_t bytes_below(const fs::path& root) {
  constexpr uintmax_t kBlock = 4096;
  uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(root))
    bytes += kBlock + (fs::is_regular_file(entry.symlink_status()) ? entry.file_size() : 0);
  return static_cast<int64_t>(bytes);
}

// Another run may be building against a tree, so only those unused for a day are dropped.
void prune(const fs::path& store) {
  std::vector<std::tuple<fs::file_time_type, int64_t, fs::path>> trees;
  std::error_code error;
  int64_t total = 0;
  for (const auto& tree : list_folder(store)) {
    const auto size = parse_integer(try_read(tree / kMarker).value_or(""));
    if (!size) continue;
    trees.emplace_back(fs::last_write_time(tree / kMarker, error), *size, tree);
    total += *size;
  }
  std::ranges::sort(trees);
  for (const auto& [used, size, tree] : trees) {
    if (total <= kKeptBytes || fs::file_time_type::clock::now() - used < std::chrono::hours(24))
      break;
    fs::remove(tree / kMarker, error);
    fs::remove_all(tree, error);
    total -= size;
  }
}

}  // namespace

std::vector<fs::path> find_folders(const fs::path& root,
                                   const std::function<bool(const fs::path&)>& wanted, int depth) {
  if (wanted(root)) return {root};
  std::vector<fs::path> found;
  if (depth == 0 || is_file(root / "include/linux/module.h")) return found;
  for (const auto& path : list_folder(root)) {
    if (fs::is_directory(fs::symlink_status(path)))
      append(found, find_folders(path, wanted, depth - 1));
  }
  return found;
}

fs::path stored_folder(Strings key, std::string_view what,
                       const std::function<void(const fs::path&)>& fill, Context& context) {
  append(key, {KFEAT_VERSION, kFiles});
  std::error_code error;
  fs::path store =
      context.cache.enabled() ? real_path(context.cache.root()) / "packages" : fs::path();
  // Its Makefiles hold its own path, so a cache that was moved must not find it again.
  key.push_back(store);
  const std::string name = digest_of(key).substr(0, 16);
  if (!store.empty() && is_file(store / name / kMarker)) {
    fs::last_write_time(store / name / kMarker, fs::file_time_type::clock::now(), error);
    return store / name / kFiles;
  }
  if (!store.empty()) fs::create_directories(store, error);
  if (store.empty() || !is_make_safe(store) || access(store.c_str(), W_OK) != 0) {
    context.console.notice(
        fmt::format("without a cache that Kbuild can use, {} for this run only", what));
    store = real_path(context.scratch().path());
  }
  fs::path root = store / name;
  const Fd lock(open((root.string() + ".lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  wait_for_lock(lock, root.string() + ".lock", context);
  if (!is_file(root / kMarker)) {
    try {
      fs::remove_all(root);
      fs::create_directories(root / kFiles);
      fill(root / kFiles);
      AtomicFile(root / kMarker, std::to_string(bytes_below(root))).commit();
    } catch (...) {
      fs::remove_all(root, error);
      throw;
    }
    prune(store);
  }
  context.cache.reopen();
  return root / kFiles;
}

fs::path unpacked(const Strings& packages, Context& context) {
  Strings key;
  for (const auto& package : packages) key.push_back(digest_file(package));
  std::ranges::sort(key);
  return stored_folder(
      key, "the packages are unpacked",
      [&](const fs::path& root) { unpack_all(packages, root, context.console); }, context);
}

}  // namespace kfeat
