#!/usr/bin/env bats
# Holds kfeat verify to kernels of your own, for the rules that Debian's 6.1 and 6.12 cannot decide.
# KFEAT_EXTRA_KERNELS lists them, as docs/verify.md describes. Each boots once and is offered every
# subject. A rule that none of them has fails its test.

load ../../cli/lib/common
load ../../cli/lib/packages
load ../../cli/lib/subjects
load ../lib
load ../subjects
load verdicts

setup_file() {
  local line
  [ -s "${KFEAT_EXTRA_KERNELS-}" ] || { echo "KFEAT_EXTRA_KERNELS must name a list of kernels" >&2; return 1; }
  BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
  while read -ra line -u 5; do
    [[ ${line[0]:-#} == '#'* ]] || record_verdicts "${line[@]}"
  done 5<"$KFEAT_EXTRA_KERNELS"
}

@test "verify gives each kernel's verdict on every subject" {
  local kernel
  for kernel in "$KERNELS"/*; do
    cd "$kernel"
    disagreements >>"$BATS_TEST_TMPDIR/found"
  done
  diff /dev/null "$BATS_TEST_TMPDIR/found"
}

@test "every kernel loads the good subjects" {
  where true loads good unneeded common-lto percpu-small ctors init-array btf relocation-unloaded \
    signed chain taint-alone reserved-{listed,pattern} dependency-{chain,pair}
}

@test "every kernel refuses the subjects that break a rule of all kernels" {
  where true refuses '' '' unknown vermagic proprietary taint-name shared-object other-machine \
    cut-short no-strings stripped common unloaded-struct percpu-large relocation-{got,narrow,rel} \
    signature-{long,fields,junk} name-needed duplicate-{kernel,needed,indirect,unneeded} \
    dependency-{broken,clash}
}

@test "a kernel with CRCs compares those, and one without compares the release" {
  where 'has_option MODVERSIONS' refuses "disagrees about version" "disagrees about version" crc
  only_where '! has_option MODVERSIONS' refuses "version magic" "version magic" release
}

@test "exports need CRCs where loads cannot be forced" {
  where 'has_option MODVERSIONS && ! has_option MODULE_FORCE_LOAD' \
    refuses "invalid module format" "no CRCs for its exports" no-export-crcs
}

@test "a reserved symbol is refused to a module that is not listed, and to one that imports its namespace" {
  only_where 'is_linux 6.16' refuses "from namespace module:pair" "is reserved for" reserved-unlisted
  only_where 'is_linux 6.16' refuses "tries to import module namespace" "imports the namespace" \
    reserved-imported
}

@test "the size of struct module and the number of sections count since Linux 6.4 and RHEL 9.5" {
  local checks='is_linux 6.4 || is_rhel 9.5'
  only_where "$checks" refuses "section size must match" "struct module has a size" struct-size
  only_where "$checks" refuses "Only one .modinfo" "more than one section" two-modinfos
  only_where "$checks" refuses "one .gnu.linkonce.this_module" "more than one section" two-structs
  only_where "$checks" refuses "no symbols" "more than one symbol table" two-symbol-tables
}

@test "constructors must be in one section, where the kernel calls them" {
  only_where 'has_option CONSTRUCTORS' refuses "has both .ctors and .init_array" "two sections" \
    ctors-and-init-array
}

@test "BTF with a damaged header is refused where BTF must fit" {
  only_where 'has_option DEBUG_INFO_BTF_MODULES && ! has_option MODULE_ALLOW_BTF_MISMATCH' \
    refuses "failed to validate module" ".BTF is damaged" btf-{magic,version,flags} \
    btf-{header,types,strings}-length
}

@test "a live patch is refused by a kernel that cannot apply it" {
  only_where '! has_option LIVEPATCH' refuses "livepatch support is disabled" "lacks CONFIG_LIVEPATCH" livepatch
}

@test "a kernel that demands a signature loads only what its own key signed" {
  local kernel found=0
  for kernel in "$KERNELS"/*; do
    cd "$kernel"
    has_option MODULE_SIG_FORCE || continue
    found=1
    refuses "unsigned module is rejected" "it is unsigned" good
    refuses "unsupported crypto is rejected" "not of the type PKCS#7" signature-type
    assert_step . signed failed "unavailable key is rejected"
    assert_step . signed-trusted succeeded
    verify_said 3 signed "may not trust"
    verify_said 3 signed-trusted "may not trust"
  done
  [ "$found" = 1 ]
}

@test "a kernel that unpacks gzip skips the file's name, and no other field of the header" {
  local unpacks='has_option MODULE_DECOMPRESS && has_option MODULE_COMPRESS_GZIP'
  where "$unpacks" loads gzip-{plain,name}
  where "$unpacks" cannot_unpack "gzip header" gzip-{checksum,extra,comment}
}

@test "arm64 needs the sections that its loader fills with stubs" {
  where 'has_option ARM64' refuses "PLT section(s) missing" "lacks the section" no-plt no-init-plt
  where 'has_option ARM64 && has_option DYNAMIC_FTRACE' refuses "invalid module format" \
    "lacks the section" no-trampoline
}

@test "arm64 takes its static relocations, but none through a GOT or too narrow for an address" {
  where 'has_option ARM64' loads relocation-{pc64,filled,256,269,280,282,293,299}
  where 'has_option ARM64' refuses "unsupported RELA relocation" "is unknown" relocation-{got,281,294,298,300}
  where 'has_option ARM64' refuses "overflow in relocation" "too narrow" relocation-{narrow,259,263,265,267}
}

@test "RHEL 8 loads what the later loaders learnt to refuse" {
  where 'is_rhel 8.0 && ! is_rhel 9.0' loads null-section writable-code taint-{direct,inherited}
  where 'is_linux 5.12' refuses '' '' null-section writable-code taint-{direct,inherited}
}

@test "RHEL 8 refuses a signature of another type, which the later loaders ignore" {
  only_where '! is_linux 5.4' refuses "not signed with expected PKCS#7" "not of the type PKCS#7" signature-type
}
