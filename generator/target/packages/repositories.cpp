#include "target/packages/repositories.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/process/lock.hpp"
#include "base/support/hash.hpp"
#include "base/support/resources.hpp"

namespace kfeat {
namespace {

// A large package on a slow line. Both managers give up much sooner on a line that has stalled.
constexpr int kDownloadSeconds = 3600;

Strings shipped_sets() {
  Strings names;
  for (const auto& entry : resources()) {
    if (entry.path.starts_with("repos/")) append_new(names, std::string(split(entry.path, '/')[1]));
  }
  return names;
}

// The text of each file in a folder or a shipped set that has one of these suffixes, by its path.
Variables source_files(const std::string& source, const Strings& suffixes) {
  Variables files;
  const auto is_wanted = [&](const fs::path& path) {
    return has(suffixes, lower_case(path.extension()));
  };
  for (const auto& [path, content] : resources()) {
    if (path.starts_with("repos/" + source + "/") && is_wanted(path))
      files[std::string(path)] = content;
  }
  for (const auto& path : contains(source, "/") ? list_folder(source) : std::vector<fs::path>()) {
    if (is_wanted(path) && !path.filename().string().starts_with('.'))
      files[path] = read_input(path);
  }
  return files;
}

// Drops the "user:password@" of each address.
std::string without_passwords(std::string text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const size_t end = text.substr(at, text.find_first_of(" \n", at) - at).rfind('@');
    if (end != std::string::npos) text.erase(at, end + 1);
  }
  return text;
}

}  // namespace

fs::path download_store(const std::string& name, Context& context) {
  fs::path store = real_path(context.cache.root()) / name;
  std::error_code ignored;
  if (context.cache.enabled()) fs::create_directories(store, ignored);
  // Commas join the packages of one kernel, and apt's configuration cannot hold a quote.
  if (!context.cache.enabled() || access(store.c_str(), W_OK) != 0 ||
      contains_any(store.native(), {",", "\""})) {
    context.console.notice("without a usable cache, packages are downloaded for this run only");
    store = real_path(context.scratch().path()) / name;
    fs::create_directories(store);
  }
  return store;
}

std::string repos_source(const std::string& typed, const fs::path& base) {
  const fs::path folder = (base / user_path(typed)).lexically_normal();
  Strings names = shipped_sets();
  names.emplace_back("host");
  if (has(names, typed)) return typed;
  if (typed.empty() || !is_folder(folder)) {
    throw bad_input("the repositories '{}' are no folder{}\nkfeat knows these by name: {}",
                    printable(without_passwords(typed)), did_you_mean(typed, names),
                    join(names, ", "));
  }
  if (source_files(real_path(folder), {".repo", ".list", ".sources"}).empty())
    throw bad_input("{} has no .repo, .list or .sources file", printable(folder.native()));
  return real_path(folder);
}

Repositories::Repositories(const std::string& manager, const Strings& sources, Context& context)
    : state(download_store("repositories", context) /
            fmt::format("{}-{}", manager, digest_of(sources).substr(0, 16))),
      downloads(state / "downloads"),
      uses_host(sources.empty() || has(sources, "host")),
      context_(context) {
  fs::create_directories(state);
  lock_ = Fd(open((state / "lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  const int usual = std::exchange(context.timeout, std::max(context.timeout, kDownloadSeconds));
  wait_for_lock(lock_, state / "lock", context);
  context.timeout = usual;
  if (sources != Strings{"host"} && !sources.empty()) copy_sources(manager, sources);
}

// The copies have names that apt accepts, and no byte-order mark or CRLF. They may hold
// passwords, so they lie in the run's private folder, and not in a cache that CI hands on.
void Repositories::copy_sources(const std::string& manager, const Strings& sources) {
  const Strings suffixes = manager == "apt" ? Strings{".list", ".sources"} : Strings{".repo"};
  sources_folder = context_.scratch().make_folder();
  size_t given = 0;
  for (const auto& source : sources) {
    const bool apt_host = source == "host" && manager == "apt";
    const Variables files = source_files(apt_host ? "/etc/apt/sources.list.d" : source, suffixes);
    for (const auto& [path, text] : files) {
      const fs::path copy =
          sources_folder / fmt::format("{:04}{}", given++, lower_case(fs::path(path).extension()));
      write_file(copy, text);
      originals_[copy] = path;
    }
  }
  if (given == 0 && !uses_host) {
    throw bad_input("{} has no {} file, so {} has no repository\nfix: add one, or add \"host\"",
                    join(sources, ", "), join(suffixes, " or "), manager);
  }
}

bool Repositories::take_turn_to_refresh() {
  return fs::create_directory(context_.scratch().path() / ("fresh-" + state.filename().string()));
}

Finished Repositories::run(Strings argv) {
  fs::remove_all(downloads);
  fs::create_directory(downloads);
  auto environment = std::make_shared<Variables>(current_environment());
  (*environment)["LC_ALL"] = "C.UTF-8";  // Under plain C, Python 3.6 takes paths for ASCII.
  environment->erase("LANGUAGE");
  (*environment)["HOME"] = state;  // Debian's rpm makes a database in it.
  (*environment)["TMPDIR"] = context_.scratch().path();
  Finished finished = context_.runner.run(
      {std::move(argv), downloads, environment, "", std::max(context_.timeout, kDownloadSeconds)});
  for (const auto& [copy, original] : originals_)
    finished.err = replace_all(finished.err, copy, original);
  finished.err = without_passwords(finished.err);
  return finished;
}

}  // namespace kfeat
