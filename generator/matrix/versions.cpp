#include "matrix/versions.hpp"

#include <numeric>

#include "trees/errata.hpp"

namespace kfeat {
namespace {

bool is_letter(char c) {
  return is_identifier_char(c) && !is_digit(c) && c != '_';
}

// Removes the leading characters for which `belongs` holds, and returns them.
template <typename Test>
std::string_view take_while(std::string_view& text, Test belongs) {
  const auto size = static_cast<size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

// Removes a number from each text and compares the two. They may be too long for any integer type.
int compare_leading_numbers(std::string_view& a, std::string_view& b) {
  const auto number = [](std::string_view& text) {
    take_while(text, [](char c) { return c == '0'; });
    return take_while(text, is_digit);
  };
  const std::string_view first = number(a);
  const std::string_view second = number(b);
  if (first.size() != second.size()) return first.size() < second.size() ? -1 : 1;
  return first.compare(second);
}

// What can come next in a version, in rpm's order. All other characters only separate.
enum class RpmPiece { tilde, end, caret, word, number };

RpmPiece next_rpm_piece(std::string_view& text) {
  take_while(text, [](char c) { return !is_digit(c) && !is_letter(c) && c != '~' && c != '^'; });
  if (text.empty()) return RpmPiece::end;
  if (text[0] == '~') return RpmPiece::tilde;
  if (text[0] == '^') return RpmPiece::caret;
  return is_digit(text[0]) ? RpmPiece::number : RpmPiece::word;
}

int compare_rpm_field(std::string_view a, std::string_view b) {
  int order = 0;
  while (order == 0) {
    const RpmPiece piece = next_rpm_piece(a);
    if (const RpmPiece other = next_rpm_piece(b); piece != other) return piece < other ? -1 : 1;
    if (piece == RpmPiece::end) break;
    if (piece == RpmPiece::number) {
      order = compare_leading_numbers(a, b);
    } else if (piece == RpmPiece::word) {
      order = take_while(a, is_letter).compare(take_while(b, is_letter));
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return order;
}

// Between numbers, dpkg sorts a tilde first, then the end, then letters, then all else.
int dpkg_weight(std::string_view rest) {
  if (rest.empty() || is_digit(rest[0])) return 0;
  if (rest[0] == '~') return -1;
  return static_cast<unsigned char>(rest[0]) + (is_letter(rest[0]) ? 0 : 256);
}

int compare_dpkg_field(std::string_view a, std::string_view b) {
  int order = 0;
  while (order == 0 && !(a.empty() && b.empty())) {
    if (dpkg_weight(a) != dpkg_weight(b)) return dpkg_weight(a) - dpkg_weight(b);
    if (dpkg_weight(a) == 0) {
      order = compare_leading_numbers(a, b);
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return order;
}

// The epoch, the version and the release. A package's version ends at its last hyphen; a kernel
// release may have more, and then its version ends at the first.
Strings version_fields(std::string_view text, bool at_last_hyphen) {
  std::string epoch = "0";
  if (const size_t colon = text.find(':');
      colon != std::string_view::npos && parse_integer(text.substr(0, colon))) {
    epoch = text.substr(0, colon);
    text.remove_prefix(colon + 1);
  }
  const size_t hyphen = at_last_hyphen ? text.rfind('-') : text.find('-');
  return {epoch, std::string(text.substr(0, hyphen)),
          hyphen == std::string_view::npos ? "" : std::string(text.substr(hyphen + 1))};
}

int compare_fields(const Strings& a, const Strings& b,
                   int (*compare)(std::string_view, std::string_view)) {
  int order = 0;
  for (size_t i = 0; i < a.size() && order == 0; ++i) order = compare(a[i], b[i]);
  return order;
}

bool is_debian_release(const VersionKey& key) {
  return contains_any(key.kernel, {"+deb", "~deb", ".deb", "bpo", "ubuntu", "-amd64", "-arm64",
                                   "-generic", "-lowlatency"});
}

// What stays the same through a kernel's updates: X.Y, and every word, such as el9, deb12 or amd64.
// In BASE.ERRATA, as RHEL and SUSE number their builds, the base names the minor release.
Strings series_marks(std::string_view release) {
  const auto fields = split(release, '-');
  const auto version = split(fields[0], '.');
  if (version.size() < 2) return {std::string(release)};
  Strings marks = {std::string(version[0]), std::string(version[1])};
  if (const auto build = split(fields.size() > 1 ? fields[1] : "", '.');
      build.size() > 1 && parse_integer(build[1])) {
    marks.emplace_back(build[0]);
  }
  for (std::string_view rest = release; !rest.empty();) {
    const std::string_view word = take_while(rest, is_identifier_char);
    take_while(rest, [](char c) { return !is_identifier_char(c); });
    if (std::ranges::any_of(word, is_letter))
      marks.emplace_back(word.starts_with("rt") || word.starts_with("rc") ? word.substr(0, 2)
                                                                          : word);
  }
  return marks;
}

}  // namespace

int compare_as_rpm(std::string_view a, std::string_view b) {
  return compare_fields(version_fields(a, false), version_fields(b, false), compare_rpm_field);
}

int compare_as_dpkg(std::string_view a, std::string_view b) {
  return compare_fields(version_fields(a, true), version_fields(b, true), compare_dpkg_field);
}

std::string version_in(std::string_view name) {
  // It starts at the first number that begins a word, preferring one with a dot: 5.14 to 64k.
  std::optional<size_t> start;
  for (size_t i = 0; i < name.size(); ++i) {
    if (!is_digit(name[i]) || (i > 0 && !contains("-_/v", name.substr(i - 1, 1)))) continue;
    std::string_view rest = name.substr(i);
    take_while(rest, is_digit);
    if (!start || rest.starts_with('.')) start = i;
    if (rest.starts_with('.')) break;
  }
  // Packagers spell a release candidate with a tilde, so that it sorts before the release.
  return replace_all(name.substr(start.value_or(0)), "-rc", "~rc");
}

std::vector<size_t> version_order(const std::vector<VersionKey>& keys) {
  const auto compare =
      std::ranges::all_of(keys, is_debian_release) ? compare_as_dpkg : compare_as_rpm;
  Strings versions;
  Strings named;
  for (const auto& key : keys) {
    versions.push_back(version_in(key.kernel));
    named.push_back(std::ranges::any_of(key.name, is_digit) ? version_in(key.name) : "");
  }
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) {
    int result = compare(versions[a], versions[b]);
    if (result == 0) result = compare_as_rpm(keys[a].stack, keys[b].stack);
    return (result != 0 ? result : compare_as_rpm(named[a], named[b])) < 0;
  });
  return order;
}

bool are_of_one_series(std::string_view a, std::string_view b) {
  return are_errata_of_one_minor(a, b) || series_marks(a) == series_marks(b);
}

}  // namespace kfeat
