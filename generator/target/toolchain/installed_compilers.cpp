#include "target/toolchain/installed_compilers.hpp"

#include <sys/utsname.h>

#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// What stands before the family's name in "gcc", "gcc-12" or "x86_64-linux-gnu-gcc-4.9". Gives
// nothing for any other program, such as gcc-ar.
std::optional<std::string> prefix_before(const std::string& family, const std::string& name) {
  const size_t at = name.rfind(family);
  if (at == std::string::npos) return std::nullopt;
  const std::string rest = name.substr(at + family.size());
  const bool is_version = rest.size() > 1 && rest[0] == '-' &&
                          rest.find_first_not_of("0123456789.", 1) == std::string::npos;
  return rest.empty() || is_version ? std::optional(name.substr(0, at)) : std::nullopt;
}

bool is_native_prefix(const std::string& prefix) {
  utsname host{};
  uname(&host);
  const auto arch_of = [](const std::string& text) {
    return architecture_matching(&Architecture::triples, text);
  };
  return prefix.empty() ||
         (contains(prefix, "-linux-") && arch_of(prefix) == arch_of(host.machine));
}

// PATH often names folders that this user cannot read, and the shell passes over them too.
std::vector<fs::path> readable_entries(const fs::path& folder) {
  try {
    return list_folder(folder);
  } catch (const ReadError&) {
    return {};
  }
}

std::vector<fs::path> compiler_folders() {
  std::vector<fs::path> folders;
  const std::string search = get_env("PATH", "/usr/bin:/bin");
  for (const auto folder : split(search, ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  for (const fs::path& root : {system_root(), fs::path("/")}) {
    for (const auto& toolset : readable_entries(root / "opt/rh"))
      folders.push_back(toolset / "root/usr/bin");
  }
  return folders;
}

// The words of ID and ID_LIKE in os-release, which name the distribution and those that it follows.
std::set<std::string> host_distributions() {
  auto text = try_read(system_root() / "etc/os-release");
  if (!text) text = try_read("/etc/os-release").value_or("");
  std::set<std::string> names;
  for (const auto line : lines(*text)) {
    if (line.starts_with("ID=") || line.starts_with("ID_LIKE=")) names.merge(identifiers_in(line));
  }
  return names;
}

// Empty if the host's distribution cannot have that compiler, or its names are not known.
std::string package_of(CompilerKind wanted, const std::string& cross_prefix, int system_major) {
  const std::set<std::string> host = host_distributions();
  if (host.contains("debian")) {
    if (wanted.clang) return fmt::format("clang-{}", wanted.major);
    const std::string triple = replace_all(fs::path(cross_prefix).filename().native(), "_", "-");
    return fmt::format("gcc-{}{}", wanted.major,
                       triple.ends_with('-') ? "-" + triple.substr(0, triple.size() - 1) : "");
  }
  if (!cross_prefix.empty()) return "";
  if (host.contains("suse"))
    return fmt::format("{}{}", wanted.clang ? "clang" : "gcc", wanted.major);
  if (!host.contains("rhel")) return "";
  if (wanted.clang) return "clang";
  if (system_major == 0) return "gcc";
  // RHEL's toolsets are all newer than its own gcc.
  return system_major < wanted.major ? fmt::format("gcc-toolset-{}-gcc", wanted.major) : "";
}

std::string container_for(const std::string& release) {
  const std::string distribution = distribution_of(release);
  if (distribution.empty()) return "a container of the kernel's own distribution";
  if (const size_t at = release.find(".el"); at != std::string::npos) {
    const std::string rest = release.substr(at + 3);
    const std::string major = rest.substr(0, rest.find_first_not_of("0123456789"));
    // AlmaLinux began with 8.
    return fmt::format("a container of RHEL {}{}", major,
                       parse_integer(major) >= 8 ? ", such as almalinux:" + major : "");
  }
  return fmt::format("a container of the {} release that the kernel is from", distribution);
}

}  // namespace

std::string CompilerKind::text() const {
  return (clang ? "clang" : "gcc") + (major > 0 ? fmt::format(" {}", major) : "");
}

Strings installed_compilers(bool clang, const std::string& cross_prefix) {
  const fs::path wanted = clang ? "" : cross_prefix;
  Strings found;
  for (const auto& folder :
       wanted.is_absolute() ? std::vector{wanted.parent_path()} : compiler_folders()) {
    for (const auto& path : readable_entries(folder)) {
      const std::string name = path.filename();
      const auto prefix = prefix_before(clang ? "clang" : "gcc", name);
      if (!prefix || !(wanted.empty() ? is_native_prefix(*prefix) : *prefix == wanted.filename()) ||
          find_programs(path).empty())
        continue;
      const auto on_path = find_programs(name);
      const std::string word =
          !on_path.empty() && same_file(on_path[0], path) ? name : path.native();
      if (is_make_safe(word)) append_new(found, word);
    }
  }
  std::ranges::stable_partition(found,
                                [](const std::string& word) { return is_digit(word.back()); });
  return found;
}

std::string cross_prefix_in(const std::string& cc) {
  for (const auto& word : words(cc)) {
    const auto prefix = prefix_before("gcc", fs::path(word).filename());
    if (prefix && !is_native_prefix(*prefix)) return *prefix;
  }
  return "";
}

std::string advice_to_install(CompilerKind wanted, const Kernel& kernel,
                              const std::string& cross_prefix, int system_major) {
  const std::string package = package_of(wanted, cross_prefix, system_major);
  const std::string container = container_for(kernel.release);
  if (package.empty()) return fmt::format("put a {} on PATH, or use {}", wanted.text(), container);
  return fmt::format("install the package {}; if there is none for this host, use {}", package,
                     container);
}

}  // namespace kfeat
