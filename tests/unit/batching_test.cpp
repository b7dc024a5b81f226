#include "engine/query/batching.hpp"

#include <gtest/gtest.h>

namespace kfeat {
namespace {

using Division = std::vector<std::vector<size_t>>;

TEST(Batching, AFewQueriesShareOneFileHoweverManyCoresThereAre) {
  EXPECT_EQ(divide_into_files({{}, {}, {}}, 8), (Division{{0, 1, 2}}));
}

TEST(Batching, ManyQueriesAreSpreadOverTheCores) {
  const Division files = divide_into_files(std::vector<BatchItem>(1000), 2);
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0].size(), 500U);
}

TEST(Batching, LikelyFailuresGoApartOnlyIfACoreIsSpare) {
  const std::vector<BatchItem> items = {{}, {.likely_to_fail = true}, {}};
  EXPECT_EQ(divide_into_files(items, 2), (Division{{0, 2}, {1}}));
  EXPECT_EQ(divide_into_files(items, 1), (Division{{0, 1, 2}}));
}

TEST(Batching, LimitsAreKeptAndTheLargestFileGoesFirst) {
  EXPECT_EQ(divide_into_files({{1}, {2}, {}, {2}, {2}, {}}, 1),
            (Division{{2, 5}, {1, 3}, {4}, {0}}));
}

}  // namespace
}  // namespace kfeat
