#include "target/trees/release_order.hpp"

#include <gtest/gtest.h>

namespace kfeat {
namespace {

TEST(Errata, UpdatesWithinOneMinorReleaseBelongTogether) {
  for (const auto& [a, b] :
       {std::pair("4.18.0-553.el8_10.x86_64", "4.18.0-553.66.1.el8_10.x86_64"),
        {"4.18.0-372.9.1.el8.x86_64", "4.18.0-372.32.1.el8_6.x86_64"},
        {"4.18.0-553.rt7.342.el8_10.x86_64", "4.18.0-553.5.1.rt7.346.el8_10.x86_64"},
        {"5.14.0-570.12.1.el9_6.aarch64+64k", "5.14.0-570.32.1.el9_6.aarch64+64k"},
        {"5.14.0-362.8.1.el9_3.x86_64", "5.14.0-362.24.1.el9_3.0.1.x86_64"},
        {"5.14.21-150500.53-default", "5.14.21-150500.55.7-default"}}) {
    EXPECT_TRUE(are_errata_of_one_minor(a, b)) << a;
  }
}

TEST(Errata, AnotherMinorArchitectureOrFlavourDoesNot) {
  for (const char* other :
       {"4.18.0-513.5.1.el8_9.x86_64", "4.18.0-553.5.1.el8_9.x86_64", "4.18.0-553.el8_10.aarch64",
        "4.18.0-553.el8_10.x86_64+debug", "4.18.0-553.rt7.342.el8_10.x86_64",
        "4.18.0-553.5.1.el8_lustre.x86_64", "4.18.0", ""}) {
    EXPECT_FALSE(are_errata_of_one_minor("4.18.0-553.el8_10.x86_64", other)) << other;
  }
  EXPECT_FALSE(are_errata_of_one_minor("5.14.21-150500.53-default", "5.14.21-150500.53-azure"));
  EXPECT_FALSE(are_errata_of_one_minor("6.1.0-58-amd64", "6.1.0-59-amd64"));
}

}  // namespace
}  // namespace kfeat
