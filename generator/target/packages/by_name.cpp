#include "target/packages/by_name.hpp"

#include "base/support/hash.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

constexpr auto kKeptUnused = std::chrono::days(30);
// Beside a download, and written last. It holds the file's digest, and its time is that of last
// use.
constexpr const char* kDigestFile = "digest";

using Entry = Listing::Entry;

Error no_match(const std::string& name, const Listing& listing) {
  const std::string pattern = name.substr(4);
  Strings close = nearest(pattern, listing.other_names, 3);
  // Or those that begin most like it.
  for (size_t size = pattern.size(); close.empty() && size > 0; --size) {
    for (const auto& other : listing.other_names) {
      if (other.starts_with(pattern.substr(0, size)) && close.size() < 3) append_new(close, other);
    }
  }
  return bad_input("no package matches '{}'{}", printable(name),
                   close.empty() ? "" : "\nthe nearest names: " + join(close, ", "));
}

// The entry and all that it depends on. If it stands for another package, that one comes first.
RemoteTree with_dependencies(const Entry& first, const Listing& listing) {
  std::vector<const Entry*> found = {&first};
  RemoteTree tree;
  for (size_t i = 0; i < found.size(); ++i) {
    const Entry& entry = *found[i];
    if (!entry.package.release.empty()) tree.packages.push_back(entry.package);
    for (const auto& handle : entry.companions) {
      const auto other = std::ranges::find(listing.entries, handle,
                                           [](const Entry& e) { return e.package.handle; });
      if (other == listing.entries.end()) {
        tree.packages.push_back({.name = handle,
                                 .handle = handle,
                                 .release = handle,
                                 .refusal = fmt::format("no repository has it, and {} needs it",
                                                        entry.package.handle)});
      } else if (!has(found, &*other)) {
        found.push_back(&*other);
      }
    }
  }
  if (tree.packages.empty()) tree.packages.emplace_back(first.package).release = first.package.name;
  return tree;
}

// A pattern such as linux-*-6.1.0-59-* also matches the image, and the kernel's own companions.
std::vector<RemoteTree> trees_in(const Listing& listing, TreeKind kind,
                                 const std::string& manager) {
  const auto is_headers = [&](const RemoteTree& tree) {
    return contains(tree.packages[0].name, manager == "apt" ? "headers" : "-devel");
  };
  std::vector<RemoteTree> trees;
  std::set<std::string> companions;
  for (const auto& entry : listing.entries) {
    if (!entry.matches) continue;
    // An OFED's .deb is whole, and depends on whichever kernel's headers are the default.
    const bool is_whole = kind == TreeKind::ofed && manager == "apt";
    const auto& packages = trees
                               .emplace_back(is_whole ? RemoteTree{{entry.package}}
                                                      : with_dependencies(entry, listing))
                               .packages;
    for (size_t i = 1; i < packages.size(); ++i) companions.insert(packages[i].handle);
  }
  if (kind == TreeKind::kernel && std::ranges::any_of(trees, is_headers))
    std::erase_if(trees, std::not_fn(is_headers));
  std::erase_if(trees, [&](const auto& t) { return companions.contains(t.packages[0].handle); });
  return trees;
}

bool is_downloaded(const RemotePackage& package) {
  const fs::path marker = package.file.parent_path() / kDigestFile;
  const auto stored = try_read(marker);
  if (!stored || stored->empty() || *stored != digest_file(package.file)) return false;
  std::error_code ignored;
  fs::last_write_time(marker, fs::file_time_type::clock::now(), ignored);
  return true;
}

void drop_unused_downloads(const fs::path& store) {
  for (const auto& folder : list_folder(store)) {
    std::error_code error;
    const auto used = fs::last_write_time(folder / kDigestFile, error);
    if (!error && fs::file_time_type::clock::now() - used > kKeptUnused)
      fs::remove_all(folder, error);
  }
}

void download(const RemotePackage& package, const std::string& counter, Context& context) {
  Repositories repositories(package.manager, package.repos, context);
  if (is_downloaded(package)) return;  // By the run that held the lock.
  context.console.status(fmt::format("downloading {}: {} ({:.1f} MB)", counter,
                                     printable(package.handle),
                                     static_cast<double>(package.size) / 1e6));
  (package.manager == "apt" ? download_with_apt : download_with_dnf)(package, repositories);
  const auto files = list_folder(repositories.downloads);
  if (files.size() != 1) throw broken("{} left no file for {}", package.manager, package.handle);
  fs::create_directories(package.file.parent_path());
  const std::string checked = digest_file(files[0]);
  fs::rename(files[0], package.file);
  AtomicFile(package.file.parent_path() / kDigestFile, checked).commit();
}

}  // namespace

std::string RemoteTree::files() const {
  Strings paths;
  for (const auto& package : packages) paths.push_back(package.file);
  return join(paths, ",");
}

bool is_package_name(std::string_view typed) {
  return typed.starts_with("apt:") || typed.starts_with("dnf:");
}

std::vector<RemoteTree> find_remote_trees(const std::string& name, TreeKind kind,
                                          const Strings& repos, Context& context) {
  const std::string manager = name.substr(0, 3);
  const std::string pattern(trim(name.substr(4)));
  if (pattern.empty()) throw bad_input("'{}' must be followed by a package's name", name);
  Repositories repositories(manager, repos, context);
  context.console.progress(fmt::format("asking {} for {}", manager, printable(pattern)));
  const Listing listing = (manager == "apt" ? list_with_apt : list_with_dnf)(pattern, repositories);

  std::vector<RemoteTree> trees = trees_in(listing, kind, manager);
  if (trees.empty()) throw no_match(name, listing);
  // Debian may hold two versions of one release, and two repositories the same package.
  const auto compare = manager == "apt" ? compare_as_dpkg : compare_as_rpm;
  std::ranges::stable_sort(trees, [&](const RemoteTree& a, const RemoteTree& b) {
    return compare(a.packages[0].version, b.packages[0].version) > 0;
  });
  std::set<std::string> seen;
  std::erase_if(trees, [&](const RemoteTree& tree) {
    const RemotePackage& first = tree.packages[0];
    return !seen.insert(kind == TreeKind::kernel ? first.release : first.handle).second;
  });
  std::ranges::reverse(trees);
  if (kind == TreeKind::kernel)
    sort_by_release(trees, [](const auto& t) { return t.packages[0].release; });

  const fs::path store = download_store("downloads", context);
  for (auto& tree : trees) {
    for (auto& package : tree.packages) {
      std::string file = package.name + "_" + package.version;
      std::ranges::replace_if(
          file,
          [](char c) {
            return !is_identifier_char(c) && !contains(".+-~", {&c, 1});
          },
          '_');
      package.repos = repos;
      package.file =
          store / digest(package.identity) / (file + (manager == "apt" ? ".deb" : ".rpm"));
    }
  }
  return trees;
}

void download_packages(const std::vector<RemotePackage>& packages, Context& context) {
  Strings faults;
  std::vector<const RemotePackage*> missing;
  std::set<fs::path> seen;
  for (const auto& package : packages) {
    if (!package.refusal.empty()) {
      append_new(faults, fmt::format("{} is refused: {}", package.handle, package.refusal));
    } else if (seen.insert(package.file).second && !is_downloaded(package)) {
      missing.push_back(&package);
    }
  }
  for (size_t i = 0; i < missing.size(); ++i) {
    try {
      download(*missing[i], fmt::format("{} of {}", i + 1, missing.size()), context);
    } catch (const Error& error) {
      faults.emplace_back(error.what());
      // One refusal says nothing of the next package, but a dead line would fail them all, slowly.
      if (!contains(error.what(), " is refused: ")) break;
    }
  }
  if (!faults.empty()) throw broken("{}", join(faults, "\n"));
  if (!missing.empty()) drop_unused_downloads(missing[0]->file.parent_path().parent_path());
}

}  // namespace kfeat
