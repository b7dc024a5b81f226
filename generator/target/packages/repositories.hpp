#pragma once

#include "base/process/context.hpp"

// What apt and dnf have in common: both list and download packages, with a state of their own in
// kfeat's cache. Neither needs root, installs anything or touches the host's lists.
namespace kfeat {

/// One version of a package in a repository.
struct RemotePackage {
  std::string manager;  ///< "apt" or "dnf".
  std::string name;
  std::string version;
  std::string handle;  ///< What the manager calls exactly this version.
  /// Its checksum, and for an rpm a digest of what its check depends on.
  std::string identity;
  int64_t size = 0;
  /// The kernel release that its name promises, or else its name. It is empty for a package that
  /// only stands for another, as linux-headers-amd64 and kernel-devel-matched do.
  std::string release;
  std::string refusal;  ///< Why it cannot be trusted, if that is known before the download.
  fs::path file;        ///< Where it lies once it is downloaded.
  Strings repos;        ///< The repositories in which it was found.

  static auto fields(auto& p) {
    return std::tie(p.manager, p.name, p.version, p.handle, p.identity, p.size, p.refusal, p.file,
                    p.repos);
  }
};

/// What a repository says about the packages that match a pattern.
struct Listing {
  struct Entry {
    RemotePackage package;
    bool matches = false;  ///< False for one that is listed only because another depends on it.
    Strings companions;    ///< The handles of the dependencies that hold a part of a kernel's tree.
  };

  std::vector<Entry> entries;
  Strings other_names;  ///< If nothing matches, what could have been typed.
};

/// A manager's private folder for one choice of repositories. It is locked while this lives.
class Repositories {
 public:
  /// Each of `sources` is a folder, the name of a set that kfeat ships, or "host". With none, the
  /// host's are used.
  Repositories(const std::string& manager, const Strings& sources, Context& context);

  /// True the first time that a run asks, when the lists must be brought up to date.
  bool take_turn_to_refresh();
  /// Runs apt or dnf in English, in an empty folder for downloads. Their errors lose any password.
  Finished run(Strings argv);

  fs::path state;
  fs::path sources_folder;  ///< Copies of the files that name repositories; empty if none do.
  fs::path downloads;
  bool uses_host = false;

 private:
  void copy_sources(const std::string& manager, const Strings& sources);

  Context& context_;
  Fd lock_;
  Variables originals_;  // The user's name for each copy in `sources_folder`.
};

/// The folder of this name in the cache, or for this run alone if there is no cache to write to.
fs::path download_store(const std::string& name, Context& context);
/// A value of `repos` or --repos, with a folder made absolute. Throws `bad_input` if it is neither
/// a folder nor a set that kfeat ships.
std::string repos_source(const std::string& typed, const fs::path& base);

Listing list_with_apt(const std::string& pattern, Repositories& repositories);
Listing list_with_dnf(const std::string& pattern, Repositories& repositories);
/// Each leaves the package, with its signature checked, as the only file in `downloads`.
void download_with_apt(const RemotePackage& package, Repositories& repositories);
void download_with_dnf(const RemotePackage& package, Repositories& repositories);

}  // namespace kfeat
