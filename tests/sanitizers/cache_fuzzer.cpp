#include "base/support/hash.hpp"
#include "base/support/record.hpp"
#include "engine/query/query.hpp"
#include "fuzz.hpp"

namespace kfeat {
namespace {

// A cache with one entry, whose file is then overwritten.
struct Victim {
  Victim() {
    fs::current_path(folder.path());
    cache.store({"key"}, {{}, "value"});
    path = list_folder(folder.path() / "entries").at(0);
    whole = read_file(path);
  }

  std::optional<CacheEntry> load(std::string_view content) {
    write_file(path, content);
    return cache.load({"key"});
  }

  TempDir folder;
  Console console;
  Cache cache{folder.path(), uintmax_t{1} << 20, console};
  fs::path path;
  std::string whole;
};

}  // namespace

void fuzz(std::string_view input) {
  static Victim victim;
  std::string damaged = victim.whole;
  damaged.replace(input.size() % damaged.size(), input.size(), input);
  const auto entry = victim.load(damaged);
  require(!entry || entry->value == "value", "a damaged entry is a miss");

  // With a right checksum the parser goes on, and looks at the files that the entry names. Without
  // slashes, those lie in the empty folder.
  const std::string body = replace_all(input, "/", "_");
  victim.load(victim.path.stem().string() + digest(body) + '\0' + body);

  const std::string result = to_record(from_record<QueryResult>(input));
  require(to_record(from_record<QueryResult>(result)) == result,
          "a result comes back as it was stored");
  const std::string toolchain = to_record(from_record<Toolchain>(input));
  require(to_record(from_record<Toolchain>(toolchain)) == toolchain, "a toolchain does too");
  const Strings fields = words(input);
  require(from_record<Strings>(to_record(fields)) == fields, "a record does too");
}

}  // namespace kfeat
