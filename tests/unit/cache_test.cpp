#include "base/support/cache.hpp"

#include "helpers.hpp"

namespace kfeat {
namespace {

// Each call opens the cache anew, as a later run of kfeat would.
class Caching : public InFolder {
 protected:
  Cache open() { return {folder() / "cache", limit, console_}; }

  void store(const std::string& key, const std::string& value) {
    open().store({key}, {inputs, value});
  }

  std::string load(const std::string& key) {
    const auto entry = open().load({key});
    return entry ? entry->value : "(miss)";
  }

  std::vector<fs::path> entries() const { return list_folder(folder() / "cache/entries"); }

  Inputs inputs;
  uintmax_t limit = uintmax_t{1} << 20;

 private:
  Console console_;
};

TEST_F(Caching, AValueComesBackUnderItsOwnKeyOnly) {
  const std::string value("a\0b\n", 4);
  inputs.content(put("a.h", "one"));
  store("key", value);
  EXPECT_EQ(load("key"), value);
  EXPECT_EQ(load("other"), "(miss)");
}

TEST_F(Caching, ATornEntryIsAMissAndCanBeReplaced) {
  store("key", "value");
  const fs::path entry = entries().at(0);
  const std::string whole = read_file(entry);
  for (const size_t size : {size_t{0}, whole.size() / 2, whole.size() - 1}) {
    write_file(entry, whole.substr(0, size));
    EXPECT_EQ(load("key"), "(miss)") << size;
  }
  store("key", "again");
  EXPECT_EQ(load("key"), "again");
}

TEST_F(Caching, NewContentOfTheSameSizeAndTimeIsAMiss) {
  const fs::path header = put("a.h", "one");
  const auto time = fs::last_write_time(header);
  inputs.content(header);
  store("key", "value");
  ASSERT_EQ(load("key"), "value");
  put("a.h", "two");
  fs::last_write_time(header, time);
  EXPECT_EQ(load("key"), "(miss)");
}

TEST_F(Caching, TheSameContentWrittenAgainIsAHit) {
  inputs.content(put("a.h", "one"));
  store("key", "value");
  put("a.h", "one");
  EXPECT_EQ(load("key"), "value");
}

TEST_F(Caching, AFileThatAppearsWhereNoneWasIsAMiss) {
  inputs.presence(folder() / "shadow.h");
  store("key", "value");
  ASSERT_EQ(load("key"), "value");
  put("shadow.h");
  EXPECT_EQ(load("key"), "(miss)");
}

TEST_F(Caching, TheSizeLimitDropsTheLeastRecentlyUsed) {
  const std::string value(1000, 'x');
  limit = 2500;
  store("used", value);
  store("idle", value);
  for (const auto& entry : entries()) {
    fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::hours(1));
  }
  ASSERT_EQ(load("used"), value);
  store("new", value);
  EXPECT_EQ(load("idle"), "(miss)");
  EXPECT_EQ(load("used"), value);
  EXPECT_EQ(load("new"), value);
}

using Files = InFolder;

TEST_F(Files, AnAtomicFileChangesNothingUntilItIsCommitted) {
  const fs::path path = put("out", "old");
  { const AtomicFile abandoned(path, "new"); }
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(list_folder(folder()), std::vector<fs::path>{path});
  AtomicFile(path, "new").commit();
  EXPECT_EQ(read_file(path), "new");
}

TEST_F(Files, TypedInputLosesItsByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(read_input(put("in", "\xef\xbb\xbfx\r\ny\r\n")), "x\ny\n");
}

}  // namespace
}  // namespace kfeat
