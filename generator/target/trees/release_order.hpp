#pragma once

#include <utility>

#include "base/support/text.hpp"

// The order of kernel releases, and of the names of packages and tags that hold one.
namespace kfeat {

/// Compares two `[EPOCH:]VERSION[-RELEASE]` as rpm does: below zero if `a` is the older.
int compare_as_rpm(std::string_view a, std::string_view b);
/// The same by dpkg's rules, which differ where a word meets a number: 553.el8 and 553.5.el8.
int compare_as_dpkg(std::string_view a, std::string_view b);

/// The version in a release, a tag or a package's name: "6.1~rc2" for "v6.1-rc2". It ends
/// before an rpm's architecture.
std::string version_in(std::string_view name);

/// What a target is sorted by.
struct VersionKey {
  std::string kernel;  ///< Its release, or else its name.
  std::string stack;   ///< The OFED's version; empty without one.
  std::string name;    ///< A version in it decides between targets that are otherwise equal.
};

/// The keys' positions, the oldest first; equal keys keep their order. The rules are dpkg's if all
/// the kernels are Debian's or Ubuntu's, and otherwise rpm's.
std::vector<size_t> version_order(const std::vector<VersionKey>& keys);
/// Whether `a` comes before `b` in that order.
bool is_older(const std::string& a, const std::string& b);
/// Puts the items in that order, by the release or name that `release_of` gives for each.
template <typename Item, typename ReleaseOf>
void sort_by_release(std::vector<Item>& items, ReleaseOf release_of) {
  std::vector<VersionKey> keys;
  keys.reserve(items.size());
  for (const auto& item : items) keys.push_back({release_of(item)});
  const std::vector<Item> unsorted = std::exchange(items, {});
  for (const size_t i : version_order(keys)) items.push_back(unsorted[i]);
}

/// Whether two kernel releases are of the same distribution minor, architecture and flavour, as
/// 5.14.0-570.12.1.el9_6.x86_64 and 5.14.0-570.32.1.el9_6.x86_64 are.
bool are_errata_of_one_minor(std::string_view a, std::string_view b);
/// Whether one kernel release is an ordinary update of the other: of the same RHEL or SUSE minor
/// release, or elsewhere of the same X.Y, and with the same flavour and architecture.
bool are_of_one_series(std::string_view a, std::string_view b);
/// "RHEL", which stands for its rebuilds too, "SUSE", "Debian" and so on; empty if the release does
/// not tell.
std::string distribution_of(std::string_view release);

}  // namespace kfeat
