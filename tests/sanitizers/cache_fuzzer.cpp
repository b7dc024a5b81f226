#include "engine/declarations.hpp"
#include "fuzz.hpp"
#include "support/hash.hpp"
#include "support/record.hpp"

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

  const std::string fact = serialize(deserialize_fact(input));
  require(serialize(deserialize_fact(fact)) == fact, "a fact comes back as it was stored");
  declarations_of(deserialize_fact(input), {});
  const std::string toolchain = serialize(deserialize_toolchain(input));
  require(serialize(deserialize_toolchain(toolchain)) == toolchain, "a toolchain does too");
  const Strings fields = words(input);
  require(unpack_record(pack_record(fields)) == fields, "a record does too");
}

}  // namespace kfeat
