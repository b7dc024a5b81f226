#include "target/trees/release_order.hpp"

#include <map>
#include <numeric>
#include <span>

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

// A release is VERSION-BASE.ERRATA, and then .elN_MINOR.ARCH+FLAVOUR on RHEL or -FLAVOUR on SUSE.
struct MinorRelease {
  Strings parts;      ///< What all its errata have in common, starting with VERSION and BASE.
  std::string minor;  ///< The 6 of el9_6. The first kernel of a minor release may lack it.
};

MinorRelease minor_release_of(std::string_view release) {
  const auto fields = split(release, '-');
  if (fields.size() < 2) return {{std::string(release)}};
  const auto steps = split(fields[1], '.');
  MinorRelease found{{std::string(fields[0]), std::string(steps[0])}};
  // Numbers are the errata's or, after the tag, a rebuilder's: Rocky has el9_3.0.1.
  for (const std::string_view step : std::span(steps).subspan(1)) {
    if (step.starts_with("el")) {
      for (const auto piece : split(step, '_'))
        (parse_integer(piece) ? found.minor : found.parts.emplace_back()) = piece;
    } else if (!parse_integer(step) && step != "alma" && step != "rocky") {
      // The number in rt7 changes with the errata.
      found.parts.emplace_back(step.starts_with("rt") ? "rt" : step);
    }
  }
  found.parts.insert(found.parts.end(), fields.begin() + 2, fields.end());
  return found;
}

// The minor release of RHEL or SUSE that a kernel belongs to; empty for any other distribution's.
std::string enterprise_base(const MinorRelease& release) {
  // Until 2022 SUSE gave a service pack's first kernel another base than its updates.
  static const std::map<std::string, std::string> kOlderSuse = {
      {"4.12.14-23", "150000"}, {"4.12.14-25", "150000"},  {"4.12.14-150", "150000"},
      {"4.12.14-94", "12SP4"},  {"4.12.14-95", "12SP4"},   {"4.12.14-120", "12SP5"},
      {"4.12.14-122", "12SP5"}, {"4.12.14-195", "150100"}, {"4.12.14-197", "150100"},
      {"5.3.18-22", "150200"},  {"5.3.18-24", "150200"},   {"5.3.18-57", "150300"},
      {"5.3.18-59", "150300"}};
  const Strings& parts = release.parts;
  if (parts.size() < 3) return "";
  if (const auto old = kOlderSuse.find(parts[0] + "-" + parts[1]); old != kOlderSuse.end())
    return old->second;
  // Oracle's el8uek and ELRepo's kernels follow upstream, and not RHEL's minor releases.
  const auto is_tag = [](const std::string& part) {
    return part.starts_with("el") && parse_integer(part.substr(2));
  };
  const bool rhel = std::ranges::any_of(parts, is_tag) && !has(parts, "elrepo");
  return rhel || (parts[1].size() == 6 && parts[1][0] == '1') ? parts[1] : "";
}

// What stays the same through a kernel's updates: X.Y, an enterprise kernel's minor release, and
// every word, such as el9, deb12, amzn2 or amd64.
Strings series_marks(std::string_view release) {
  const MinorRelease minor = minor_release_of(release);
  const auto version = split(minor.parts[0], '.');
  if (version.size() < 2) return {std::string(release)};
  Strings marks = {std::string(version[0]), std::string(version[1]), enterprise_base(minor)};
  const std::string text = join(minor.parts, " ");
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view word = take_while(rest, is_identifier_char);
    take_while(rest, [](char c) { return !is_identifier_char(c); });
    take_while(word, is_digit);
    // These words count the builds, as in rc7 and arch2.
    std::string_view stem = word;
    stem = take_while(stem, is_letter);
    if (!word.empty() && stem != "rc")
      marks.emplace_back(has(words("rt arch zen lqx hardened xanmod"), stem) ? stem : word);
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
  std::string version(name.substr(start.value_or(0)));
  for (const char* arch : {".x86_64", ".aarch64", ".ppc64", ".s390x", ".i686", ".noarch"})
    version.resize(std::min(version.find(arch), version.size()));
  // Packagers spell a release candidate with a tilde, so that it sorts before the release. Ubuntu's
  // mainline builds have it straight after a number, as in 6.8.0-060800rc7.
  version = replace_all(version, "-rc", "~rc");
  if (const size_t at = version.find("rc");
      at > 0 && at != std::string::npos && is_digit(version[at - 1]))
    version.insert(at, "~");
  return version;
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

bool is_older(const std::string& a, const std::string& b) {
  return version_order({{b}, {a}})[0] == 1;
}

bool are_errata_of_one_minor(std::string_view a, std::string_view b) {
  const MinorRelease first = minor_release_of(a);
  const MinorRelease second = minor_release_of(b);
  return first.parts == second.parts &&
         (first.minor.empty() || second.minor.empty() || first.minor == second.minor);
}

bool are_of_one_series(std::string_view a, std::string_view b) {
  return series_marks(a) == series_marks(b);
}

std::string distribution_of(std::string_view release) {
  if (contains(release, "uek")) return "Oracle UEK";
  if (contains(release, ".elrepo")) return "ELRepo";
  if (contains(release, ".el")) return "RHEL";
  if (contains(release, ".fc")) return "Fedora";
  if (contains(release, ".amzn")) return "Amazon Linux";
  if (!enterprise_base(minor_release_of(release)).empty() || release.ends_with("-default"))
    return "SUSE";
  if (contains_any(release, {"ubuntu", "-generic", "-lowlatency", "-aws", "-azure", "-gcp", "-gke",
                             "-nvidia", "-oem", "-oracle"}))
    return "Ubuntu";
  return is_debian_release({std::string(release)}) ? "Debian" : "";
}

}  // namespace kfeat
