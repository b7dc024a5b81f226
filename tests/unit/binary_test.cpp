#include "base/binary/module_file.hpp"
#include "helpers.hpp"
#include "tiny_elf.hpp"

namespace kfeat {
namespace {

std::string padded_to(size_t size, std::string bytes) {
  bytes.resize(size);
  return bytes;
}

Versions versions_in(const std::map<std::string, std::string>& sections) {
  return read_versions(*tiny_elf(sections));
}

TEST(Modversions, FixedVariableAndExtendedRecordsGiveTheSameCrcs) {
  const Versions fixed =
      versions_in({{"__versions", padded_to(64, bytes_of(uint64_t{0xdeadbeef}) + "f") +
                                      padded_to(64, bytes_of(uint64_t{7}) + "kfree")}});
  const Versions variable =
      versions_in({{"__versions", padded_to(12, bytes_of(12U) + bytes_of(0xdeadbeefU) + "f") +
                                      padded_to(52, bytes_of(16U) + bytes_of(7U) + "kfree")}});
  const Versions extended =
      versions_in({{"__version_ext_crcs", bytes_of(0xdeadbeefU) + bytes_of(7U)},
                   {"__version_ext_names", padded_to(2, "f") + padded_to(6, "kfree")}});
  const std::map<std::string, uint32_t> expected = {{"f", 0xdeadbeef}, {"kfree", 7}};
  for (const Versions* versions : {&fixed, &variable, &extended})
    EXPECT_EQ(versions->crcs, expected);
  EXPECT_EQ(fixed.form, Versions::Form::table);
  EXPECT_EQ(variable.form, Versions::Form::table);
  EXPECT_EQ(extended.form, Versions::Form::extended);
}

TEST(Modversions, ADamagedTableIsNotTakenForAMissingOne) {
  EXPECT_EQ(versions_in({}).form, Versions::Form::none);
  EXPECT_EQ(versions_in({{"__versions", padded_to(63, bytes_of(uint64_t{7}) + "f")}}).form,
            Versions::Form::unreadable);
  EXPECT_EQ(versions_in({{"__version_ext_crcs", bytes_of(7U)}}).form, Versions::Form::unreadable);
}

TEST(ModuleName, HasNoFolderNoSuffixAndNoDashes) {
  for (const char* path : {"drivers/md/dm-mod", "dm-mod.ko", "/lib/a.ko.d/dm_mod.ko.xz"})
    EXPECT_EQ(module_name(path), "dm_mod") << path;
}

TEST(ModuleLicence, OnlyTheKernelsExactSpellingsAreGplCompatible) {
  for (const char* licence : {"GPL", "GPL v2", "Dual BSD/GPL"})
    EXPECT_TRUE(is_gpl_compatible(licence)) << licence;
  for (const char* licence : {"", "gpl", "GPLv2", "BSD", "CDDL"})
    EXPECT_FALSE(is_gpl_compatible(licence)) << licence;
}

}  // namespace
}  // namespace kfeat
