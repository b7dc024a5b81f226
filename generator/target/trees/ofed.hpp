#pragma once

#include <map>
#include <set>

#include "base/support/files.hpp"

namespace kfeat {

/// The three headers that every RDMA stack has.
const Strings& core_rdma_headers();
/// Whether a header of this name belongs to an RDMA stack.
bool is_rdma_header(std::string_view name);

/// The names by which an installed OFED is found and read. Its folders are in usr/src.
struct OfedLayout {
  Strings homes;          ///< Each is an OFED's tree, or holds such trees.
  Strings release_homes;  ///< The homes in which RELEASE and ARCH/RELEASE name a tree's kernel.
  Strings last_resorts;   ///< The entries of a home that are tried after all others.
  Strings source_stems;   ///< A folder of source has one of these, and then a version, as its name.
  Strings records;        ///< The files that its configure leaves. A later one overrides.
  Strings core_modules;   ///< The modules that show which RDMA stack a kernel loads.
};

const OfedLayout& ofed_layout();

/// What follows one of the `source_stems` in the name of a file or a folder; else empty.
std::string ofed_version_in_name(const fs::path& path);

/// An external RDMA stack: MLNX_OFED, DOCA-OFED or OFA OFED.
struct Ofed {
  fs::path path;
  std::string kernel;  ///< the release that it was built for; empty if it does not say
  std::string version;
  std::string defect;  ///< why it cannot be used on any kernel; empty if it can
  Strings backports;   ///< flags that go before its include folders

  /// The defect is that it could not be read, so it may be for this very kernel, and in use.
  bool unreadable = false;
  /// It is source that was never configured, and has the scripts to be built for any kernel.
  bool is_source = false;

  /// Reads the tree at `folder`, or the one whose include folder that is.
  static Ofed open(const fs::path& folder);

  std::vector<fs::path> include_dirs() const;
  /// The flags that must precede the kernel's own include path.
  Strings include_flags() const;
  /// The flags that force-include its compat header, if it has one.
  Strings compat_flags() const;
  fs::path symvers() const { return path / "Module.symvers"; }
  bool has_header(const std::string& name) const;
  /// The macros that its compat/config.h decides: each one's value, or nothing if left undefined.
  std::map<std::string, std::optional<std::string>> config_macros() const;
  /// Every name in its headers, and in the conditions of its compat/config.h.
  std::set<std::string> names_in_headers() const;
};

/// Every folder on this machine that is or should be an OFED tree, the likeliest first.
std::vector<Ofed> installed_ofeds();
/// The folders in which `installed_ofeds` looks.
std::vector<fs::path> ofed_homes();

}  // namespace kfeat
