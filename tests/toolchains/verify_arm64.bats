#!/usr/bin/env bats
# kfeat verify's rules for arm64, on Debian's real headers. No arm64 kernel is booted.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common
load ../cli/lib/packages
load ../cli/lib/subjects

setup_file() {
  export ARM64=$BATS_FILE_TMPDIR/usr/src/linux-headers-${R61%-amd64}-arm64 BUILT=$BATS_FILE_TMPDIR/built
  dpkg-deb -x "$(debian_package "${ARM64##*/}" arm64)" "$BATS_FILE_TMPDIR"
  ln -sfn "$(realpath "$K61/scripts")" "$ARM64/scripts"
  ln -sfn "$(realpath "$K61/tools")" "$ARM64/tools"
  build_subjects "$ARM64" "$BUILT" CROSS_COMPILE=aarch64-linux-gnu-
}

verify() { kfeat "$1" verify "$2" --with-linux "$ARM64" CROSS_COMPILE=aarch64-linux-gnu-; }

@test "arm64 takes its static relocations, but none through a GOT or too narrow for an address" {
  verify 0 "$BUILT/subject.ko"
  spoil "$BUILT/subject.ko" m.ko relocation .pointer 260
  verify 0 m.ko
  spoil "$BUILT/subject.ko" m.ko relocation .pointer 311
  verify 1 m.ko
  assert_has "$output" "type 311 in .pointer" unknown
  spoil "$BUILT/subject.ko" m.ko relocation .pointer 258
  verify 1 m.ko
  assert_has "$output" "too narrow"
}

@test "arm64 needs the sections that its loader fills with stubs" {
  for section in .plt .init.plt .text.ftrace_trampoline; do
    spoil "$BUILT/subject.ko" m.ko share_name "$section" .comment
    verify 1 m.ko
    assert_has "$output" "lacks the section $section,"
  done
}
