#include <fnmatch.h>
#include <pwd.h>
#include <unistd.h>

#include "target/packages/companions.hpp"
#include "target/packages/repositories.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// Read after the host's configuration, whose proxies and credentials still count. Its hooks go,
// since they would work on the host's own lists. The private lists are only a cache, so they
// accept whatever an empty cache would.
std::string apt_settings(const Repositories& repositories) {
  const passwd* user = getpwuid(geteuid());
  std::string text = fmt::format(
      R"(#clear APT::Update;
APT::Update::Error-Mode "any";
APT::Get::List-Cleanup "true";
APT::Default-Release "";
APT::Cache::AllVersions "true";
APT::Sandbox::User "{1}";
Acquire::AllowReleaseInfoChange "true";
Acquire::Languages "none";
Dir::State::lists "{0}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{0}";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Cache::srcpkgcache "";
)",
      repositories.state.string(), user != nullptr ? user->pw_name : "");
  for (const char* index : {"deb::DEP-11", "deb::DEP-11-icons", "deb::DEP-11-icons-small",
                            "deb::Contents-deb", "deb::CNF", "deb-src::Sources"})
    text += fmt::format("Acquire::IndexTargets::{}::DefaultEnabled \"false\";\n", index);
  if (!repositories.sources_folder.empty())
    text += fmt::format("Dir::Etc::sourceparts \"{}\";\n", repositories.sources_folder.string());
  if (!repositories.uses_host) text += "Dir::Etc::sourcelist \"/dev/null\";\n";
  return text;
}

// Gives what the tool printed. `task` completes "apt cannot ...".
std::string run_apt(const std::string& task, Strings argv, Repositories& repositories) {
  fs::create_directories(repositories.state / "lists/partial");
  write_file(repositories.state / "apt.conf", apt_settings(repositories));
  argv.insert(argv.begin() + 1, {"-q", "-c", repositories.state / "apt.conf"});
  const Finished run = repositories.run(argv);
  // apt only warns of a component that a repository lacks, and would go on without it.
  for (const auto line : lines(run.err)) {
    if (line.starts_with("W: Skipping acquire of"))
      throw bad_input("apt cannot read all of its sources: {}", line.substr(3));
  }
  if (run.ok()) return run.out;
  if (run.ending == Ending::not_started)
    throw broken("apt: names need {}, which is not installed\nfix: install apt", argv[0]);
  throw Error(
      contains(run.err, "list of sources could not be read") ? Exit::bad_input : Exit::broken,
      fmt::format("apt cannot {}: it {}\n{}", task, run.status(), trim(run.err)));
}

// The fields of each paragraph that apt prints.
std::vector<Variables> paragraphs_of(std::string_view text) {
  std::vector<Variables> paragraphs(1);
  for (const auto line : lines(text)) {
    const size_t colon = line.find(':');
    if (line.empty()) paragraphs.emplace_back();
    if (colon != std::string_view::npos && line[0] != ' ')
      paragraphs.back()[std::string(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  std::erase_if(paragraphs, [](const Variables& fields) { return fields.empty(); });
  return paragraphs;
}

// "6.1.0-59-amd64" for linux-headers-6.1.0-59-amd64, but nothing for linux-headers-6.12-amd64.
std::string release_in_name(const std::string& name) {
  const size_t at = name.find("headers-");
  const std::string rest = at == std::string::npos ? "" : name.substr(at + 8);
  const std::string number = rest.substr(0, rest.find('-'));
  return !number.empty() && is_digit(number[0]) &&
                 (std::ranges::count(number, '.') > 1 || contains(number, "+"))
             ? rest
             : "";
}

class AptLister {
 public:
  explicit AptLister(Repositories& repositories)
      : repositories_(repositories), names_(words(ask({"apt-cache", "pkgnames"}))) {}

  Listing list(const std::string& pattern) {
    const std::string name = pattern.substr(0, pattern.find('='));
    Strings wanted = names_;
    std::erase_if(wanted, [&](const auto& n) { return fnmatch(name.c_str(), n.c_str(), 0) != 0; });
    read_records(wanted);
    Listing listing;
    for (auto& record : records_) listing.entries.push_back(entry_of(record));
    for (auto& entry : listing.entries) {
      const RemotePackage& package = entry.package;
      const std::string& compared = contains(pattern, "=") ? package.handle : package.name;
      entry.matches = fnmatch(pattern.c_str(), compared.c_str(), 0) == 0;
      if (has(wanted, package.name)) listing.other_names.push_back(package.handle);
    }
    if (wanted.empty()) listing.other_names = names_;
    refuse_unsigned(listing);
    return listing;
  }

 private:
  std::string ask(Strings argv, const Strings& names = {}) {
    append(argv, names);
    return run_apt("read its lists", argv, repositories_);
  }

  // Reads the records of these packages, of their companions, and of those packages' companions.
  void read_records(Strings wanted) {
    while (!wanted.empty()) {
      append(read_, wanted);
      const std::string shown = ask({"apt-cache", "show"}, std::exchange(wanted, {}));
      for (auto& record : paragraphs_of(shown)) {
        for (const auto& [name, version] : companions_in_depends(record["Depends"])) {
          if (!has(read_, name) && has(names_, name)) append_new(wanted, name);
        }
        records_.push_back(std::move(record));
      }
    }
  }

  // The version that is demanded; else that of the package which depends on it; else the newest.
  std::string version_of_companion(const std::string& name, const std::string& demanded,
                                   const std::string& own) {
    if (!demanded.empty()) return demanded;
    std::string newest;
    for (auto& record : records_) {
      const std::string& version = record["Version"];
      if (record["Package"] != name) continue;
      if (version == own) return own;
      if (newest.empty() || compare_as_dpkg(version, newest) > 0) newest = version;
    }
    return newest;
  }

  Listing::Entry entry_of(Variables& record) {
    const std::string& name = record["Package"];
    const std::string& version = record["Version"];
    Listing::Entry entry{
        .package = {"apt", name, version, name + "=" + version, record["SHA256"] + record["SHA512"],
                    parse_integer(record["Size"]).value_or(0), release_in_name(name)}};
    if (entry.package.identity.empty()) entry.package.refusal = "its list gives no strong checksum";
    bool stands_for_another = false;
    for (const auto& [other, demanded] : companions_in_depends(record["Depends"])) {
      const std::string chosen = version_of_companion(other, demanded, version);
      entry.companions.push_back(chosen.empty() ? other : fmt::format("{}={}", other, chosen));
      stands_for_another = stands_for_another || !release_in_name(other).empty();
    }
    if (entry.package.release.empty() && !stands_for_another) entry.package.release = name;
    return entry;
  }

  // A .deb is signed through its repository's Release file. With `trusted=yes` apt takes a
  // repository whose signature is missing or wrong, but then keeps no signed file for it.
  void refuse_unsigned(Listing& listing) {
    if (read_.empty()) return;
    Strings unsigned_lists;
    for (auto& index : paragraphs_of(ask({"apt-get", "indextargets"}))) {
      // A list's file is named after its address, which ends with the MetaKey.
      const std::string& file = index["Filename"];
      const std::string lead = file.substr(0, file.rfind(replace_all(index["MetaKey"], "/", "_")));
      if (!is_file(lead + "InRelease") && !is_file(lead + "Release.gpg"))
        unsigned_lists.push_back(index["Description"]);
    }
    if (unsigned_lists.empty()) return;
    const std::string table = ask({"apt-cache", "madison"}, read_);
    for (auto& entry : listing.entries) {
      for (const auto line : lines(table)) {
        const auto columns = split(line, '|');
        if (columns.size() == 3 && has(unsigned_lists, trim(columns[2])) &&
            trim(columns[0]) == entry.package.name && trim(columns[1]) == entry.package.version) {
          entry.package.refusal =
              fmt::format("its repository has no valid signature: {}", trim(columns[2]));
        }
      }
    }
  }

  Repositories& repositories_;
  Strings names_;  // Of every package.
  Strings read_;   // Of those in `records_`.
  std::vector<Variables> records_;
};

}  // namespace

Listing list_with_apt(const std::string& pattern, Repositories& repositories) {
  if (repositories.take_turn_to_refresh())
    run_apt("read its repositories", {"apt-get", "update"}, repositories);
  return AptLister(repositories).list(pattern);
}

// apt checks the file against the checksum in the signed list.
void download_with_apt(const RemotePackage& package, Repositories& repositories) {
  run_apt("download " + package.handle, {"apt-get", "download", package.handle}, repositories);
}

}  // namespace kfeat
