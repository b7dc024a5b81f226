#include "engine/query/prediction.hpp"

#include "engine/evaluate/snippets.hpp"
#include "engine/probe/pack_file.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

const HeaderIndex& unit() {
  static const HeaderIndex text(R"(
typedef unsigned int u32;
enum state { IDLE, BUSY };
struct ops { int (*alloc)(void); };
struct device { struct ops ops; union { u32 key; }; };
struct hidden;
extern int jiffies;
int __create(int a, int b, const char *caller);
static inline int get(void) { int local = 0; return local; }
#define fetch get
#define create(a, b) create_as(a, b, "me")
#define create_as(a, b, name) __create(a, b, name)
#define BIT(n) (1UL << (n))
#define FLAG BIT(3)
#define WIDE ((u32)BUSY + sizeof(struct device))
#define NAME "text"
#define NOW (jiffies + 1)
#define EMPTY
#define LOOP (LOOP + 1)
)");
  return text;
}

bool likely(const std::string& keys) {
  const Probes probes = parse_pack_file("P = { " + keys + " }", "pack.toml", "");
  return !predict_failure(check_query(probes.at(0)).expected, unit());
}

TEST(Prediction, WhatTheHeadersDeclareIsLikelyToCompile) {
  for (const char* keys :
       {"function = 'fetch'", "arity = '__create'", "function = 'get', signature = 'void (int)'",
        "type = 'u32'", "type = 'unsigned long'", "type = 'struct device', member = 'ops.alloc'",
        "type = 'struct device', member = 'key'", "constant = 'IDLE'", "constant = 'NAME'",
        "value = 'FLAG | WIDE'", "value = 'sizeof(jiffies)'", "value = 'LOOP'"}) {
    EXPECT_TRUE(likely(keys)) << keys;
  }
}

TEST(Prediction, ANameThatIsThereButIsSomethingElseIsNot) {
  for (const char* keys :
       {"function = 'alloc'", "function = 'jiffies'", "function = 'local'",
        "type = 'struct hidden'", "type = 'union device'", "type = 'struct ops', member = 'key'",
        "constant = 'jiffies'", "value = 'NAME'", "value = 'NOW'", "value = 'EMPTY'",
        "value = 'BIT'", "value = 'u32'", "value = 'sizeof(struct hidden)'"}) {
    EXPECT_FALSE(likely(keys)) << keys;
  }
}

TEST(Prediction, TheVeryFirstTokenMayNameAFunction) {
  EXPECT_NE(HeaderIndex("first(int);").find("first"), nullptr);
}

TEST(Prediction, CalleesAreFoundThroughFurtherMacros) {
  EXPECT_EQ(likely_callees("create", unit()), Strings{"__create"});
  EXPECT_EQ(likely_callees("LOOP", unit()), Strings{});
}

}  // namespace
}  // namespace kfeat
