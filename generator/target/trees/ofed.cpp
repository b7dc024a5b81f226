#include "target/trees/ofed.hpp"

#include "target/trees/kernel.hpp"

namespace kfeat {
namespace {

constexpr const char* kConfigureRecord = "configure.mk.kernel";
constexpr const char* kCompatHeader = "include/linux/compat-2.6.h";

// The assignments in the files that an OFED's configure leaves, which make and sh both read.
// `damaged` is set to the name of one that is not whole.
Variables read_records(const fs::path& tree, std::string& damaged) {
  Variables records;
  for (const auto& name : ofed_layout().records) {
    const auto content = try_read(tree / name);
    if (content && name == kConfigureRecord && !content->ends_with('\n')) damaged = name;
    const std::string text = replace_all(content.value_or(""), "\\\n", " ");
    for (auto line : lines(text)) {
      if (line.starts_with("export ")) line.remove_prefix(7);
      const size_t equals = line.find('=');
      if (equals == std::string_view::npos) continue;
      const auto key = trim(line.substr(0, std::min(equals, line.find_first_of(":?"))));
      auto value = trim(line.substr(equals + 1));
      if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
        value = value.substr(1, value.size() - 2);
      }
      if (is_identifier(key) && !value.empty()) records[std::string(key)] = value;
    }
  }
  return records;
}

// BACKPORT_INCLUDES speaks of the folder in which the OFED was built, which is gone once installed.
Strings backport_flags(Variables& records, const fs::path& tree) {
  std::string flags = records["BACKPORT_INCLUDES"];
  if (!records["CWD"].empty()) flags = replace_all(flags, records["CWD"] + "/", "${CWD}/");
  for (const char* spelling : {"${CWD}", "$(CWD)", "$CWD"}) {
    flags = replace_all(flags, spelling, tree.native());
  }
  return words(flags);
}

// "24.10-OFED.24.10.2.1.8.1" is the packaging of release 24.10-2.1.8. Since 25.01 a dot stands
// before OFED.
std::string release_of_packaging(const std::string& version) {
  const size_t mark = version.find("OFED.");
  if (mark == std::string::npos) return version;
  const auto parts = split(split(std::string_view(version).substr(mark + 5), '-')[0], '.');
  if (parts.size() < 5) return version;
  return fmt::format("{}.{}-{}.{}.{}", parts[0], parts[1], parts[2], parts[3], parts[4]);
}

std::string find_version(const fs::path& tree) {
  const std::string changelog = first_line(try_read(tree / "debian/changelog").value_or(""));
  if (const size_t open = changelog.find('('); open != std::string::npos)
    return release_of_packaging(changelog.substr(open + 1, changelog.find(')') - open - 1));
  for (const auto& folder : {tree, tree / "source", tree / "../source", tree / "../../source"}) {
    if (std::string version = ofed_version_in_name(real_path(folder)); !version.empty())
      return version;
  }
  return "";
}

// The -source rpm has ofa_kernel-VERSION/source, and a DKMS package is named by its packaging.
std::string version_of_source(const fs::path& tree) {
  std::string version = find_version(tree);
  if (version.empty() && tree.filename() == "source")
    version = ofed_version_in_name(tree.parent_path());
  const std::string conf = try_read(tree / "dkms.conf").value_or("");
  for (const auto line : lines(conf)) {
    const std::string value = replace_all(trim(line.substr(line.find('=') + 1)), "\"", "");
    if (version.empty() && line.starts_with("PACKAGE_VERSION=") && is_digit(value[0]))
      version = value;
  }
  return release_of_packaging(version);
}

// ofa_kernel/RELEASE and ofa_kernel/ARCH/RELEASE name their kernel.
std::string release_in_path(const fs::path& tree) {
  const std::string name = tree.filename();
  const auto is_home = [](const fs::path& folder) {
    return has(ofed_layout().release_homes, folder.filename().string());
  };
  const bool installed = is_home(tree.parent_path()) || is_home(tree.parent_path().parent_path());
  return installed && is_digit(name[0]) && contains(name, ".") ? name : "";
}

// Under DKMS, DOCA 3.2 records the kernel that was running as KVERSION. Only its KSRC_OBJ, which is
// the tree that it was compiled against, and its folder's name are right then.
std::string release_built_for(Variables& records, const fs::path& tree) {
  const fs::path objects = user_path(records["KSRC_OBJ"]);
  const std::string named = release_in_path(tree);
  if (objects.filename() == "build" &&
      objects.parent_path().parent_path().string().ends_with("lib/modules"))
    return objects.parent_path().filename();
  const bool name_is_right = !named.empty() && (objects.string().ends_with(named) ||
                                                contains(tree.native(), "/ofa_kernel-dkms/"));
  return name_is_right || !records.contains("KVERSION") ? named : records["KVERSION"];
}

bool is_unconfigured_source(const fs::path& tree, const Variables& records) {
  if (is_file(tree / "compat/config.h") || records.contains("KVERSION")) return false;
  const std::string compat = try_read(tree / kCompatHeader).value_or("");
  if (contains(compat, "compat/config.h") || is_file(tree / "compat/configure.ac")) return true;
  return !is_file(tree / "Module.symvers") &&
         (is_file(tree / "configure") || is_folder(tree / "ofed_scripts"));
}

}  // namespace

const OfedLayout& ofed_layout() {
  static const OfedLayout layout = {
      .homes = {"ofa_kernel", "ofa_kernel-dkms", "compat-rdma"},
      .release_homes = {"ofa_kernel", "ofa_kernel-dkms"},
      .last_resorts = {"default", "source"},
      .source_stems = {"compat-rdma-", "mlnx-ofa_kernel-", "mlnx-ofed-kernel-", "ofa_kernel-"},
      .records = {"ofed_patch.mk", "config.mk", kConfigureRecord},
      .core_modules = {"ib_core", "rdma_cm", "ib_cm"}};
  return layout;
}

std::string ofed_version_in_name(const fs::path& path) {
  const std::string name = path.filename();
  for (const auto& stem : ofed_layout().source_stems) {
    if (name.starts_with(stem) && is_digit(name[stem.size()])) return name.substr(stem.size());
  }
  return "";
}

const Strings& core_rdma_headers() {
  static const Strings headers = {"rdma/rdma_cm.h", "rdma/ib_cm.h", "rdma/ib_verbs.h"};
  return headers;
}

bool is_rdma_header(std::string_view name) {
  return name.starts_with("rdma/") || name.starts_with("uapi/rdma/");
}

Ofed Ofed::open(const fs::path& folder) {
  Ofed ofed;
  const bool is_include = !is_folder(folder / "include/rdma") && is_folder(folder / "rdma");
  ofed.path = real_path(is_include ? real_path(folder).parent_path() : folder);
  std::string damaged;
  Variables records = read_records(ofed.path, damaged);
  if (!damaged.empty()) {
    ofed.defect = fmt::format("its {} is empty or cut short", damaged);
    ofed.unreadable = true;
    records.clear();
  }
  if (is_unconfigured_source(ofed.path, records)) {
    ofed.defect = "it is OFED source that was never configured: it has no compat/config.h";
    ofed.is_source =
        !ofed.unreadable && (is_file(ofed.path / "configure") || is_file(ofed.path / "dkms.conf"));
  }
  for (const auto& header : core_rdma_headers()) {
    if (is_file(ofed.path / "include" / header)) continue;
    ofed.defect = "it is no OFED tree: it has no include/" + header;
    ofed.is_source = false;
    break;
  }
  if (!is_folder(ofed.path)) ofed.defect = "there is no such folder";
  if (!is_make_safe(ofed.path)) {
    ofed.defect = "Kbuild cannot take a path with a space or a character special to make";
  }
  if (!ofed.is_source) ofed.kernel = release_built_for(records, ofed.path);
  ofed.version = ofed.is_source ? version_of_source(ofed.path) : find_version(ofed.path);
  ofed.backports = backport_flags(records, ofed.path);
  return ofed;
}

std::vector<fs::path> Ofed::include_dirs() const {
  std::vector<fs::path> dirs;
  for (const auto& flag : include_flags()) {
    if (flag.starts_with("-I")) dirs.emplace_back(flag.substr(2));
  }
  return dirs;
}

Strings Ofed::include_flags() const {
  Strings flags = backports;
  flags.push_back("-I" + (path / "include").string());
  flags.push_back("-I" + (path / "include/uapi").string());
  return flags;
}

Strings Ofed::compat_flags() const {
  if (!is_file(path / kCompatHeader)) return {};
  return {"-include", path / kCompatHeader};
}

bool Ofed::has_header(const std::string& name) const {
  const auto dirs = include_dirs();
  return std::ranges::any_of(dirs, [&](const fs::path& dir) { return is_file(dir / name); });
}

std::map<std::string, std::optional<std::string>> Ofed::config_macros() const {
  std::map<std::string, std::optional<std::string>> macros;
  const std::string text = try_read(path / "compat/config.h").value_or("");
  for (const auto line : lines(text)) {
    Strings parts = words(replace_all(replace_all(line, "#", " # "), "*/", " */"));
    const bool comment = !parts.empty() && parts[0] == "/*";
    if (comment) parts.erase(parts.begin());
    if (parts.size() < 3 || parts[0] != "#") continue;
    if (parts[1] == "undef") macros[parts[2]] = std::nullopt;
    if (parts[1] == "define" && !comment) {
      const auto end = std::find_if(parts.begin() + 3, parts.end(), [](const std::string& word) {
        return word.starts_with("/*") || word.starts_with("//");
      });
      macros[parts[2]] = join({parts.begin() + 3, end}, " ");
    }
  }
  return macros;
}

std::set<std::string> Ofed::names_in_headers() const {
  std::set<std::string> names;
  for (const auto& folder : include_dirs()) {
    if (!is_folder(folder)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::follow_directory_symlink)) {
      if (is_file(entry)) names.merge(identifiers_in(read_file(entry)));
    }
  }
  const std::string config = try_read(path / "compat/config.h").value_or("");
  for (const auto line : lines(config)) {
    if (contains_any(line, {"if", "defined"}) && !contains(line, "/*"))
      names.merge(identifiers_in(line));
  }
  return names;
}

std::vector<fs::path> ofed_homes() {
  std::vector<fs::path> homes;
  for (const auto& name : ofed_layout().homes) homes.push_back(system_root() / "usr/src" / name);
  return homes;
}

std::vector<Ofed> installed_ofeds() {
  std::vector<fs::path> places;
  std::vector<fs::path> last_resorts;
  for (const auto& home : ofed_homes()) {
    if (is_folder(home / "include")) {
      last_resorts.push_back(home);
      continue;
    }
    for (const auto& folder : list_folder(home)) {
      if (has(ofed_layout().last_resorts, folder.filename().string())) {
        last_resorts.push_back(folder);
      } else if (!release_in_path(folder).empty() || is_folder(folder / "include")) {
        places.push_back(folder);
      } else {
        append(places, list_folder(folder));
      }
    }
  }
  append(places, last_resorts);
  for (const auto& folder : list_folder(system_root() / "usr/src")) {
    if (!ofed_version_in_name(folder).empty()) places.push_back(folder);
  }
  std::vector<Ofed> found;
  for (const auto& place : places) {
    Ofed ofed;
    try {
      if (!is_folder(place)) continue;
      ofed = Ofed::open(place);
    } catch (const ReadError& error) {
      ofed = {.path = place, .defect = first_line(error.what()), .unreadable = true};
    }
    if (ofed.kernel.empty()) ofed.kernel = release_in_path(place);
    const auto same = [&](const Ofed& other) { return other.path == ofed.path; };
    if (std::ranges::none_of(found, same)) found.push_back(std::move(ofed));
  }
  return found;
}

}  // namespace kfeat
