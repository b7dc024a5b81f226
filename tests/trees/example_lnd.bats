#!/usr/bin/env bats
# The example driver on real kernels and OFEDs.

load ../cli/lib/common
load ../cli/lib/lnd
load lib

# Gives kfeat's arguments to the example's Makefile, and Kbuild's variables to make itself.
builds_cleanly() {
  local variables=() arguments=() kdir
  shift
  while [ $# -gt 0 ]; do
    case $1 in
      --with-linux) kdir=$2 && shift ;;
      --with-o2ib) variables+=("O2IB=$2") && shift ;;
      [A-Z]*=*) variables+=("$1") ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
  [ -d "$kdir" ] || kdir=/lib/modules/$kdir/build
  # RHEL 10's modpost fails on a tree with no Module.symvers, where older ones only warn.
  [ -f "$kdir/Module.symvers" ] || variables+=(KBUILD_MODPOST_WARN=1)
  copy_lnd .
  make_lnd KDIR="$kdir" KFEAT_ARGS="--quiet ${arguments[*]}" "${variables[@]}"

  # Not the driver's doing: modpost warns without a Module.symvers, and on RHEL 6 newer tools warn
  # about the kernel's log2.h and about the stack notes that its Kbuild drops.
  if [ -f "$kdir/Module.symvers" ]; then assert_lacks "$output" WARNING; fi
  assert_lacks "$(grep -vE 'include/linux/log2\.h:|\.note\.GNU-stack' <<<"$output")" warning:

  if [[ $(answers) == *HAVE_FMR_POOL_API=yes* ]]; then
    assert_has "$(lnd_imports)" " ib_fmr_pool_map_phys "
  else
    assert_lacks "$(lnd_imports)" fmr
    assert_has "$(lnd_imports)" " ib_map_mr_sg "
  fi
}

@test "the example builds without a warning of its own on every target, with FMR where there is one" {
  for_each_target builds_cleanly
}
