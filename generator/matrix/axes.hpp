#pragma once

#include "base/support/toml.hpp"
#include "matrix/plan.hpp"

// The kernels and the stacks that a matrix file's `linux` and `o2ib` values stand for.
namespace kfeat {

struct AxisValue {
  std::string option;   ///< as --with-linux or --with-o2ib takes it
  std::string label;    ///< for a cell's name
  std::string release;  ///< the kernel's own, or that which an OFED was built for; empty if unknown
  std::vector<RemotePackage> downloads;  ///< What `option` names, if it is from a repository.
};

/// Runs a step, and puts the entry's file and line before any complaint about the input.
template <typename Step>
auto at_place_of(const Toml& entry, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    if (error.code() != Exit::bad_input) throw;
    throw entry.error(error.what());
  }
}

bool is_glob(std::string_view text);
/// The last part of a path, without a package's suffix.
std::string label_of(const fs::path& typed);
/// An absolute path for one relative to `base`, or the word itself if it is no path.
std::string anchored(const std::string& typed, const fs::path& base);

/// The paths that match a glob or, with `releases` and if there are none, the installed kernel
/// releases that do. Throws `bad_input` if nothing matches.
Strings glob_matches(const std::string& pattern, const fs::path& base, bool releases);
/// The kernel in a folder, a release or packages. Gives nothing for a package that only
/// accompanies a kernel's, nor, if `among_many`, for the source half of a split tree.
std::optional<AxisValue> kernel_at(const std::string& value, bool among_many, Context& context);
/// The kernels that an apt: or dnf: name stands for, none of them downloaded yet.
std::vector<AxisValue> kernels_named(const std::string& name, const Strings& repos,
                                     Context& context);
/// Names two trees of one release, or two builds of one OFED for it, by the ends of their paths.
std::vector<AxisValue> told_apart(std::vector<AxisValue> values);

std::vector<AxisValue> kernels_of(const Toml& entry, const CellSpec& base, Context& context);
std::vector<AxisValue> stacks_of(const Toml& entry, const CellSpec& base, Context& context);

}  // namespace kfeat
