#include "target/trees/import_rules.hpp"

#include "helpers.hpp"

namespace kfeat {
namespace {

TEST(ImportRules, OnlyWhatTheLinkerOrModpostSuppliesNeedsNoExport) {
  for (const char* symbol : {"__this_module", ".TOC.", "_savegpr0_14", "__crc_f"})
    EXPECT_TRUE(needs_no_export(symbol)) << symbol;
  for (const char* symbol : {"printk", "__crc32c_le", "__fentry__"})
    EXPECT_FALSE(needs_no_export(symbol)) << symbol;
}

TEST(ImportRules, AGplOnlyExportIsDeniedToOtherLicences) {
  EXPECT_EQ(import_obstacle("f", {.gpl_only = true}, false), "f is exported to GPL modules only");
  EXPECT_EQ(import_obstacle("f", {.gpl_only = true}, true), "");
  EXPECT_EQ(import_obstacle("f", {}, false), "");
}

TEST(ImportRules, OnlyAModuleNamespaceReservesASymbol) {
  EXPECT_EQ(import_obstacle("f", {.name_space = "KVM"}, true), "");
  EXPECT_EQ(import_obstacle("f", {.name_space = "module:kvm,vfio", .gpl_only = true}, false),
            "f is reserved for the modules kvm,vfio");
}

TEST(ImportRules, AReservationListsWholeNamesOrPatternsWithDashesAsUnderscores) {
  EXPECT_TRUE(is_reserved_for("module:vfio,kvm-*", "vfio"));
  EXPECT_TRUE(is_reserved_for("module:vfio,kvm-*", "kvm_intel"));
  EXPECT_FALSE(is_reserved_for("module:vfio,kvm-*", "vfio_pci"));
  EXPECT_FALSE(is_reserved_for("module:vfio,kvm-*", "kvm"));
}

}  // namespace
}  // namespace kfeat
