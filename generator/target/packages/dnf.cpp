#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "base/support/resources.hpp"
#include "target/packages/repositories.hpp"

namespace kfeat {
namespace {

// Runs ask_dnf.py with the Python that dnf itself runs on.
void run_dnf(const std::string& task, const std::string& subject, Repositories& repositories) {
  const auto dnf = find_programs("dnf-3");
  const std::string first = dnf.empty() ? "" : first_line(read_file(dnf[0]));
  if (!first.starts_with("#!")) {
    throw broken(
        "dnf: names need dnf 4, which is not installed\nfix: install dnf, or python3-dnf where "
        "dnf 5 is the default");
  }
  Strings argv = words(first.substr(2));
  append(argv,
         {"-c", std::string(resource("generator/target/packages/ask_dnf.py")), task, subject,
          repositories.state, repositories.sources_folder, repositories.uses_host ? "host" : ""});
  const Finished run = repositories.run(argv);
  if (run.ok()) return;
  if (run.code == 2 || run.code == 3) throw Error(Exit{run.code}, std::string(trim(run.err)));
  throw broken("dnf {}\n{}", run.status(), trim(run.err));
}

}  // namespace

Listing list_with_dnf(const std::string& pattern, Repositories& repositories) {
  run_dnf(repositories.take_turn_to_refresh() ? "refresh" : "list", pattern, repositories);
  const fs::path file = repositories.downloads / "listing.json";
  const Json reply = parse_json(read_file(file), file);
  Listing listing{.other_names = texts_at(reply, "other_names")};
  for (const auto& entry : member(reply, "entries")) {
    listing.entries.push_back(
        {{"dnf", text_at(entry, "name"), text_at(entry, "version"), text_at(entry, "handle"),
          text_at(entry, "identity"), parse_integer(text_at(entry, "size")).value_or(0),
          text_at(entry, "release")},
         text_at(entry, "matches") == "true",
         texts_at(entry, "companions")});
  }
  return listing;
}

void download_with_dnf(const RemotePackage& package, Repositories& repositories) {
  run_dnf("download", package.identity, repositories);
}

}  // namespace kfeat
