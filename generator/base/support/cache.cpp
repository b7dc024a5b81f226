#include "base/support/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <tuple>

#include "base/support/environment.hpp"
#include "base/support/error.hpp"
#include "base/support/hash.hpp"
#include "base/support/record.hpp"

namespace kfeat {
namespace {

// An entry is four fields with NULs between: its name with a checksum of the rest, the inputs'
// fingerprint, the inputs one to a line, and the value.
constexpr char kSeparator = '\0';

std::string state_of(const std::string& input) {
  const std::string name = input.substr(1);
  struct stat status {};
  switch (input[0]) {
    case 'c':
      return digest_file(name);
    case 'p':
      if (stat(name.c_str(), &status) == 0) return S_ISDIR(status.st_mode) ? "folder" : "file";
      return errno == ENOENT || errno == ENOTDIR ? "" : "unreadable";
    case 'l':
      return state_of("p" + name) + real_path(name).string();
    case 's':
      if (stat(name.c_str(), &status) != 0) return "";
      return fmt::format("{} {} {} {}", real_path(name).string(), status.st_size,
                         status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    case 'x': {
      const auto found = find_programs(name);
      return found.empty() ? "" : real_path(found[0]).string() + digest_file(found[0]);
    }
    default:
      return get_env(name, std::string(1, '\0'));
  }
}

std::string checksum(const fs::path& entry, std::string_view body) {
  return entry.stem().string() + digest(body);
}

std::string_view take_part(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find(kSeparator));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

}  // namespace

Cache::Cache(const fs::path& folder, uintmax_t max_bytes, Console& console)
    : folder_(folder.empty() ? folder : folder / "entries"),
      max_bytes_(max_bytes),
      console_(console) {
  reopen();
}

void Cache::reopen() {
  states_.clear();
  unchanged_.clear();
  clock_gettime(CLOCK_REALTIME, &opened_);
}

Cache::~Cache() {
  if (!grown_) return;
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  std::error_code error;
  uintmax_t total = 0;
  for (const fs::path& path : fs::directory_iterator(folder_, error)) {
    if (path.extension() != ".kfeat" && !AtomicFile::is_staged(path)) continue;
    const uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    entries.emplace_back(fs::last_write_time(path, error), size, path);
    total += size;
  }
  std::ranges::sort(entries);
  for (const auto& [time, size, path] : entries) {
    if (total <= max_bytes_) break;
    fs::remove(path, error);
    total -= size;
  }
}

std::string Cache::fingerprint(const Inputs& inputs) {
  if (!enabled()) return "";
  std::string all;
  for (const auto& input : inputs.names) {
    const auto [known, added] = states_.try_emplace(input);
    if (added) known->second = state_of(input);
    append_field(all, known->second);
  }
  return digest(all);
}

fs::path Cache::path_of(const Strings& key) {
  Inputs self;
  self.content("/proc/self/exe");
  return folder_ /
         (digest_of(Strings{KFEAT_VERSION, fingerprint(self), digest_of(key)}) + ".kfeat");
}

std::optional<CacheEntry> Cache::load(const Strings& key) {
  if (!enabled()) return std::nullopt;
  const fs::path path = path_of(key);
  std::optional<std::string> content;
  try {
    content = try_read(path);
  } catch (const ReadError&) {
    return std::nullopt;  // Storing the entry will give a notice, if that fails as well.
  }
  if (!content) return std::nullopt;
  std::string_view rest = *content;
  if (const auto stored = take_part(rest); stored != checksum(path, rest)) return std::nullopt;
  const auto expected = take_part(rest);
  CacheEntry entry;
  for (const auto name : split(take_part(rest), '\n')) {
    if (!name.empty()) entry.inputs.names.emplace_hint(entry.inputs.names.end(), name);
  }
  if (fingerprint(entry.inputs) != expected) return std::nullopt;
  entry.value = std::move(content->erase(0, content->size() - rest.size()));
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return entry;
}

// The value may come from the file as it was before such a change, and the fingerprint from after.
bool Cache::changed_during_run(const std::string& input) const {
  if (input[0] != 'c' && input[0] != 'p') return false;
  struct stat status {};
  if (stat(input.c_str() + 1, &status) != 0) return input[0] == 'c' || !states_.at(input).empty();
  if (states_.at(input).empty()) return true;
  return !S_ISDIR(status.st_mode) && std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
                                         std::tie(opened_.tv_sec, opened_.tv_nsec);
}

void Cache::store(const Strings& key, const CacheEntry& entry, bool in_batch) {
  if (!enabled() || !entry.inputs.complete) return;
  if (!in_batch) unchanged_.clear();
  std::string body = fingerprint(entry.inputs) + kSeparator;
  for (const auto& input : entry.inputs.names) {
    if (contains(input, "\n") || (!unchanged_.contains(input) && changed_during_run(input))) return;
    unchanged_.insert(input);
    body.append(input).append("\n");
  }
  body.append(1, kSeparator).append(entry.value);
  try {
    if (std::error_code error; !fs::create_directories(folder_, error) && error)
      throw WriteError(folder_, error.value());
    const fs::path path = path_of(key);
    AtomicFile(path, checksum(path, body) + kSeparator + body).commit();
    grown_ = true;
  } catch (const WriteError& error) {
    console_.notice(fmt::format("the cache in {} cannot be written ({}), so later runs stay slow",
                                folder_.parent_path().string(), error.cause));
  }
}

Strings Cache::remember(const Strings& key, const std::function<Strings(Inputs&)>& make) {
  if (const auto entry = load(key)) return from_record<Strings>(entry->value);
  CacheEntry entry;
  Strings texts = make(entry.inputs);
  entry.value = to_record(texts);
  store(key, entry);
  return texts;
}

}  // namespace kfeat
