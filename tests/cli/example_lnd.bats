#!/usr/bin/env bats
# The example driver builds with kfeat's answers. tests/vm runs it.

load lib/common
load lib/lnd

setup() {
  common_setup
  copy_lnd .
}

@test "the example builds without a warning on 6.1, then in the same folder on 6.12, and cleans up" {
  local before
  before=$(ls -A)
  make_lnd KDIR="$K61"
  assert_lacks "${output,,}" warning
  assert_has "$(modinfo -F vermagic ./lnd.ko)" "$R61 "
  assert_has "$(lnd_imports)" " rdma_connect_locked " " ib_map_mr_sg "

  make_lnd KDIR="$K612"
  assert_lacks "${output,,}" warning
  assert_has "$(modinfo -F vermagic ./lnd.ko)" "$R612 "

  make_lnd KDIR="$K612"
  assert_lacks "$output" "CC [M]"

  make_lnd clean
  [ "$(ls -A)" = "$before" ]
}

@test "the example passes KFEAT_ARGS on to kfeat" {
  make_lnd configure KFEAT=echo KDIR="$K61" KFEAT_ARGS=--no-symvers -s
  assert_has "$output" "--with-linux $K61" --no-symvers
}

@test "the example's script is up to date, and asks all that the compat header tests" {
  local tested name
  make_lnd script KFEAT_ARGS=--check
  mapfile -t tested < <(grep -E '^#\s*(if|elif)' compat.h | grep -oE '\b(LND_)?HAVE_\w+')
  [ "${#tested[@]}" -gt 0 ]
  for name in "${tested[@]}"; do
    grep -qP "^probe\tid=$name\t" kfeat-configure
  done
}

@test "the example tests no version number, and has conditionals in compat.h alone" {
  run -1 grep -E 'LINUX_VERSION|KERNEL_VERSION|RHEL_|OFED_VERSION|UTS_RELEASE|version\.h' ./*.[ch] Kbuild Makefile
  run grep -lP '^\s*#\s*(if|elif)(?!ndef LND_(\w+_)?H$)' ./*.[ch]
  [ "$output" = ./compat.h ]
}

@test "every macro that the example's compat header tests is a probe" {
  local tested name
  make_lnd configure KDIR="$K61"
  mapfile -t tested < <(grep -E '^#\s*(if|elif)' compat.h | grep -oE '\b[A-Z][A-Z0-9_]+' | grep -vx LND_COMPAT_H)
  [ "${#tested[@]}" -gt 0 ]
  for name in "${tested[@]}"; do
    assert_has $'\n'"$(answers)" $'\n'"$name="
  done
}

@test "the example's dkms.conf puts an OFED first only where DKMS has one" {
  # shellcheck disable=SC2016  # the inner shell expands it
  local show='dkms_tree=$PWD; source "$1"; echo "${BUILD_DEPENDS[*]}"'
  [ -z "$(bash -c "$show" - "$ROOT/examples/lnd/dkms.conf")" ]
  mkdir mlnx-ofed-kernel
  [ "$(bash -c "$show" - "$ROOT/examples/lnd/dkms.conf")" = mlnx-ofed-kernel ]
}
