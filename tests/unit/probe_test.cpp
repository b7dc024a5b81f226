#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

Probes parse(std::string_view text) {
  return parse_pack_file(text, "p.toml", "");
}

Strings names_of(const Probes& probes) {
  Strings names;
  for (const auto& probe : probes) names.push_back(probe.name);
  return names;
}

std::string refusal(std::string_view text) {
  return first_line(error_of(Exit::bad_input, [&] { order_probes(parse(text)); }));
}

TEST(Pack, ProbesKeepTheFilesOrderAndKnowTheirLines) {
  const Probes probes = parse("[Z]\nconstant = 'z'\n\n[A]\nconstant = 'a'\n");
  ASSERT_EQ(names_of(probes), (Strings{"Z", "A"}));
  EXPECT_EQ(probes[1].place, "p.toml:4");
}

TEST(Pack, TheKeysTogetherChooseTheQuestion) {
  const std::vector<std::pair<std::string, Kind>> cases = {
      {"function = 'f'", Kind::function},
      {"function = 'f'\nargs = 0", Kind::function_args},
      {"function = 'f'\nsignature = 'int (void)'", Kind::function_signature},
      {"type = 'struct s'", Kind::type},
      {"type = 'struct s'\nmember = 'a.b'", Kind::member},
      {"type = 'struct s'\nmember = 'a'\nsignature = 'int'", Kind::member_signature},
  };
  for (const auto& [keys, kind] : cases) EXPECT_EQ(parse("[A]\n" + keys).at(0).kind, kind) << keys;
}

TEST(Pack, KeysAboveTheFirstTableComeBeforeAProbesOwn) {
  const Probes probes = parse(
      "includes = ['a.h']\nrequires = ['X']\n"
      "[A]\nconstant = 'c'\nincludes = ['b.h']\nrequires = ['!Y']\n");
  EXPECT_EQ(probes.at(0).file_includes, Strings{"a.h"});
  EXPECT_EQ(probes.at(0).own_includes, Strings{"b.h"});
  EXPECT_EQ(probes.at(0).requirements, (std::vector<Condition>{{"X"}, {"Y", true}}));
}

TEST(Pack, TheSpellingsThatPeopleTypeAreTaken) {
  EXPECT_EQ(parse("[A]\nheader = '<rdma/ib_cm.h>'").at(0).subject, "rdma/ib_cm.h");
  EXPECT_EQ(parse("[A]\nfunction = 'f()'").at(0).subject, "f");
  EXPECT_EQ(parse("[A]\nkconfig = 'INFINIBAND'").at(0).subject, "CONFIG_INFINIBAND");
}

TEST(Pack, AMistakeIsRefusedWithItsFileAndLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[A]\nheader = 'a.h\n", "p.toml:2: not valid TOML"},
      {"[A]\nfucntion = 'f'", "p.toml:2: unknown key 'fucntion'; did you mean 'function'?"},
      {"\n[A]\ndoc = 'd'", "p.toml:2: A asks no question"},
      {"[A]\nheader = 'a.h'\nvalue = '1'", "p.toml:3: A asks two questions"},
      {"[A]\nheader = 'a.h'\nargs = 1", "p.toml:3: 'args' does not go with 'header'"},
      {"[A]\nfunction = 'f'\nargs = 'four'", "p.toml:3: 'args' must be a whole number"},
      {"[A]\nfunction = 'f'\nargs = -1", "p.toml:3: 'args' must be from 0 to 127"},
      {"[A]\nfunction = 'f g'", "p.toml:2: function: 'f g' is not"},
      {"[A]\nvalue = 'sizeof(int'", "p.toml:2: value: 'sizeof(int' has a bracket"},
      {"[A]\nall = []", "p.toml:2: 'all' is empty"},
      {"[A-B]\nheader = 'a.h'", "p.toml:1: 'A-B' cannot name a probe"},
      {"[[A]]\nheader = 'a.h'", "p.toml:1: write [A], not [[A]]"},
  };
  for (const auto& [text, start] : cases) EXPECT_EQ(refusal(text).substr(0, start.size()), start);
}

TEST(Order, AProbeFollowsThoseThatItRefersTo) {
  const Probes probes = parse(
      "[A]\nany = ['!C']\n[B]\nvalue = '1'\n[C]\nvalue = '1'\nrequires = ['D']\n"
      "[D]\nvalue = '1'\n");
  EXPECT_EQ(names_of(order_probes(probes)), (Strings{"D", "C", "A", "B"}));
}

TEST(Order, ANameThatNoGivenPackDefinesComesFromTheBuiltInOnes) {
  EXPECT_EQ(names_of(order_probes(parse("[A]\nall = ['HAVE_O2IB']"))), (Strings{"HAVE_O2IB", "A"}));
}

TEST(Order, ACycleIsShownWithoutThePathToIt) {
  EXPECT_EQ(refusal("[A]\nall = ['B']\n[B]\nall = ['C']\n[C]\nall = ['B']"),
            "p.toml:3: probes depend on each other in a cycle: B -> C -> B");
}

TEST(Order, AnUnknownNameGetsASuggestion) {
  EXPECT_EQ(refusal("[A]\nall = ['HAVE_O2IV']"),
            "p.toml:1: A refers to HAVE_O2IV, which no pack defines; did you mean 'HAVE_O2IB'?");
}

TEST(Order, ANameMayBeDefinedTwiceOnlyAlike) {
  Probes probes = parse("[A]\nvalue = '1'");
  append(probes, parse("[A]\nvalue = '1'\ndoc = 'the same'"));
  EXPECT_EQ(names_of(order_probes(probes)), Strings{"A"});
  append(probes, parse("\n[A]\nvalue = '2'"));
  EXPECT_EQ(error_of(Exit::bad_input, [&] { order_probes(probes); }),
            "p.toml:2: A is already defined differently, at p.toml:1\n"
            "fix: rename one, or give both the same keys, includes and local headers");
}

using PackFolder = InFolder;

TEST_F(PackFolder, ACFileThatNoTableClaimsIsAProbe) {
  put("pack.toml", "[A]\nsource = 'claimed.c'");
  put("claimed.c", "int a;\n");
  put("HAVE_B.c", "int b;\n");
  const Probes probes = load_probes({folder()});
  ASSERT_EQ(names_of(probes), (Strings{"A", "HAVE_B"}));
  EXPECT_EQ(probes[0].code, "int a;\n");
  EXPECT_EQ(probes[1].code, "int b;\n");
}

}  // namespace
}  // namespace kfeat
