#include "verify/verify.hpp"

#include "helpers.hpp"
#include "tiny_elf.hpp"
#include "verify/kabi.hpp"

namespace kfeat {
namespace {

// A GPL module that loads on a tiny kernel, until a test changes one of the two.
class TinyModule : public InFolder {
 protected:
  TinyModule() {
    module.name = "demo";
    module.license = "GPL";
    module.vermagic = loader.vermagic;
    module.versions.form = Versions::Form::table;
    module.elf = tiny_elf({{".gnu.linkonce.this_module", "x"}});
    configure("");
  }

  void configure(const std::string& options) {
    kernel.config = Kconfig("CONFIG_MODVERSIONS=y\n" + options);
  }

  void use(const std::string& symbol, uint32_t crc = 1, bool weak = false) {
    module.imports[symbol] = weak;
    module.import_order.push_back(symbol);
    module.versions.crcs[symbol] = crc;
  }

  void sign(const std::string& signature, char type, char claimed_size) {
    const std::string trailer = {0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, claimed_size};
    module.elf = tiny_elf({{".gnu.linkonce.this_module", "x"}},
                          signature + trailer + std::string(kSignatureMarker));
    module.is_signed = true;
  }

  // Verifies the module, and gives each finding on a line of its own.
  std::string findings() {
    put("linux/include/generated/utsrelease.h", "#define UTS_RELEASE \"6.1.0\"\n");
    put("linux/include/config/auto.conf", "CONFIG_MODULES=y\n");
    put("linux/include/generated/autoconf.h", "#define CONFIG_MODULES 1\n");
    put("linux/Module.symvers",
        "0x1\tplain\tvmlinux\tEXPORT_SYMBOL\n0x1\tgpl\tvmlinux\tEXPORT_SYMBOL_GPL\n"
        "0x1\tspaced\tvmlinux\tEXPORT_SYMBOL\tNS\n0x1\tkept\tvmlinux\tEXPORT_SYMBOL\tmodule:kvm\n");
    Console console;
    Context context({}, console);
    Target target({.linux_tree = folder() / "linux", .o2ib = "no"}, context);
    Providers providers(target, {}, "", context);
    const Verification found = Verifier(loader, providers).verify(module);
    Strings all;
    for (const auto& problem : found.problems) all.push_back(problem.kind + ": " + problem.message);
    for (const auto& doubt : found.doubts) all.push_back("doubt: " + doubt);
    for (const auto& note : found.notes) all.push_back("note: " + note);
    return join(all, "\n");
  }

  Kernel kernel{.release = "6.1.0"};
  Loader loader{kernel, "6.1.0 SMP"};
  ModuleFile module;
};

TEST_F(TinyModule, AnotherReleaseInVermagicPassesOnlyWithCrcs) {
  EXPECT_EQ(findings(), "");
  module.vermagic = "6.1.9 SMP";
  EXPECT_EQ(findings(),
            "note: it was built for 6.1.9; the kernel goes by the CRCs and ignores that");
  kernel.config = Kconfig();
  EXPECT_EQ(findings(), "vermagic: version magic '6.1.9 SMP' should be '6.1.0 SMP'");
}

TEST_F(TinyModule, TheRestOfVermagicMustMatchEvenWithCrcs) {
  module.vermagic = "6.1.0 SMP preempt";
  EXPECT_EQ(findings(), "vermagic: version magic '6.1.0 SMP preempt' should be '6.1.0 SMP'");
}

TEST_F(TinyModule, AnotherCrcStopsIt) {
  use("plain", 2);
  EXPECT_EQ(findings(),
            "crc: disagrees about version of symbol plain: the module has 0x00000002, vmlinux has "
            "0x00000001");
}

TEST_F(TinyModule, OnlyAWeakImportMayBeMissing) {
  use("absent", 1, true);
  EXPECT_EQ(findings(), "");
  module.imports["absent"] = false;
  EXPECT_EQ(findings(), "unknown: unknown symbol absent: nothing on the target exports it");
}

TEST_F(TinyModule, AGplOnlySymbolNeedsAGplLicence) {
  use("gpl");
  EXPECT_EQ(findings(), "");
  module.license = "CDDL";
  EXPECT_EQ(findings(), "gpl: gpl is GPL-only, and the module's licence is 'CDDL'");
}

TEST_F(TinyModule, ANameThatTheKernelDistrustsTaintsItAndDeniesGplOnlySymbols) {
  module.name = "lve";
  const std::string cause = "the kernel takes its name for a proprietary one";
  EXPECT_EQ(findings(), "note: " + cause + ", so it will taint the kernel");
  use("gpl");
  EXPECT_EQ(findings(), "taint: gpl is GPL-only, and " + cause);
}

TEST_F(TinyModule, ANamespaceMustBeImported) {
  use("spaced");
  EXPECT_EQ(findings(), "namespace: it uses spaced from namespace NS, but does not import it");
  module.imported_namespaces = {"NS"};
  EXPECT_EQ(findings(), "");
}

TEST_F(TinyModule, AReservedSymbolIsForTheListedModulesAndItsNamespaceCannotBeImported) {
  loader.has_module_namespaces = true;
  use("kept");
  EXPECT_EQ(findings(), "namespace: kept is reserved for the modules kvm");
  module.name = "kvm";
  EXPECT_EQ(findings(), "");
  module.imported_namespaces = {"module:kvm"};
  EXPECT_EQ(findings(),
            "namespace: it imports the namespace module:kvm, which no module may import");
}

TEST_F(TinyModule, AMalformedSignatureStopsItEvenWhereNoneIsDemanded) {
  loader.has_pkcs7_signatures = true;
  sign({0x30, 1, 'x'}, 2, 3);
  EXPECT_EQ(findings(), "");
  sign({0x30, 2, 'x'}, 2, 3);
  EXPECT_EQ(findings(), "signature: its signature is malformed");
}

TEST_F(TinyModule, ADemandedSignatureMustBeThereAndItsKeyStaysInDoubt) {
  configure("CONFIG_MODULE_SIG_FORCE=y\n");
  EXPECT_EQ(findings(), "signature: it is unsigned, and the kernel has CONFIG_MODULE_SIG_FORCE");
  sign({0x30, 1, 'x'}, 2, 3);
  EXPECT_EQ(findings(),
            "doubt: the kernel demands a signature, and may not trust this module's key");
}

TEST_F(TinyModule, AnXzCheckThatTheKernelLacksIsNoted) {
  configure("CONFIG_MODULE_DECOMPRESS=y\nCONFIG_MODULE_COMPRESS_XZ=y\n");
  module.path = put("demo.ko.xz", std::string("\3757zXZ\0\0\1", 8));
  EXPECT_EQ(findings(), "");
  put("demo.ko.xz", std::string("\3757zXZ\0\0\4", 8));
  EXPECT_TRUE(findings().starts_with("note: its xz check is CRC64")) << findings();
}

TEST_F(TinyModule, AStablelistSortsItsImports) {
  for (const char* symbol : {"bare", "same", "changed", "unlisted", "ofed"}) use(symbol);
  const Stablelist list(put("list",
                            "[rhel9_x86_64_stablelist]\n\tbare # why\n"
                            "0x1 same vmlinux\n0x2 changed vmlinux\nofed\n"));
  const KabiUse found = list.compare(module, {"ofed"});
  EXPECT_EQ(found.on_list, (Strings{"bare", "changed", "same"}));
  EXPECT_EQ(found.other_crc, Strings{"changed"});
  EXPECT_EQ(found.off_list, Strings{"unlisted"});
  EXPECT_EQ(found.not_from_kernel, Strings{"ofed"});
}

TEST_F(TinyModule, AFileThatIsNoStablelistIsRefusedWithItsLine) {
  const fs::path file = put("list", "f\nsome prose\n");
  EXPECT_EQ(error_of(Exit::bad_input, [&] { return Stablelist(file); }),
            file.string() + ":2: this is no line of a kABI stablelist: some prose");
}

}  // namespace
}  // namespace kfeat
