#!/usr/bin/env bats
# Which RDMA stack --with-o2ib finds, and which it refuses.
# shellcheck disable=SC2016,SC2034,SC2154  # ${CWD} is the OFED's own; the helpers read RUN_UNDER; bats sets stderr

load lib/common
load lib/tiny
load lib/ofed
load lib/either

setup_file() {
  export OFED=$BATS_FILE_TMPDIR/ofed
  make_ofed "$OFED" "$KOLD"
}

setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  SRC=$KFEAT_ROOT/usr/src
  mkdir -p "$SRC"
  echo 'HAVE_GATE = { all = ["HAVE_O2IB"] }' >gate.toml
}

configure() { kfeat "$1" configure --with-linux "$KOLD" --probes ./gate.toml "${@:2}"; }

@test "an OFED is found in every place where packages put one" {
  local place
  for place in ofa_kernel ofa_kernel/default "ofa_kernel/$ROLD" "ofa_kernel/x86_64/$ROLD" \
    "ofa_kernel/amd64/$ROLD" "ofa_kernel-dkms/x86_64/$ROLD" compat-rdma; do
    rm -rf "$SRC"
    link "$OFED" "$SRC/$place"
    configure 0
    assert_stack external "$OFED"
    assert_answers HAVE_GATE=yes
  done
}

@test "the OFED for the target kernel wins over a default that belongs to another, with a + in the release" {
  [[ $RNEW == *+* ]]
  link "$OFED" "$SRC/ofa_kernel/x86_64/$ROLD"
  link "x86_64/$ROLD" "$SRC/ofa_kernel/default"
  make_ofed "$SRC/ofa_kernel/x86_64/$RNEW" "$KNEW"
  unconfigured_source "$SRC/mlnx-ofa_kernel-24.10"
  link ../mlnx-ofa_kernel-24.10 "$SRC/ofa_kernel/source"
  kfeat 0 configure --with-linux "$KNEW" --probes ./gate.toml
  assert_stack external "$SRC/ofa_kernel/x86_64/$RNEW"
  [ "$(jq -r .target.o2ib.version kfeat.json)" = 24.10 ]
  configure 0
  assert_stack external "$OFED"
}

@test "an OFED's version is read from Debian's changelog, under busybox too" {
  local ofed=$SRC/ofa_kernel-dkms/x86_64/$ROLD
  other_ofed "$ofed" 5.14.0-1.el9.x86_64
  mkdir "$ofed/debian"
  echo 'mlnx-ofed-kernel (24.10-OFED.24.10.2.1.8.1) unstable' >"$ofed/debian/changelog"
  SCRIPT_SHELL=busybox configure 0
  assert_has "$(cat kfeat_config.h)" "RDMA stack: external 24.10-2.1.8 $ofed"
}

@test "OFEDs that do not fit are named with the cause, and the kernel's stack is used" {
  other_ofed "$SRC/ofa_kernel/default" 5.14.0-1.el9.x86_64
  unconfigured_source "$SRC/ofa_kernel-5.8"
  make_ofed "$SRC/ofa_kernel/ppc64le/$ROLD" "$KOLD"
  make_ofed "$SRC/ofa_kernel/powerpc64le/$ROLD" "$KOLD"
  make_ofed "$SRC/ofa_kernel/x86_64/5.15.0-1-generic" "$KOLD"
  rm "$SRC/ofa_kernel/x86_64/5.15.0-1-generic/configure.mk.kernel"
  configure 0
  assert_stack kernel
  assert_has "$stderr" 'default: it was built for kernel 5.14.0-1.el9.x86_64' \
    'ofa_kernel-5.8: it is OFED source that was never configured' \
    "/ppc64le/$ROLD: it was built for powerpc" "/powerpc64le/$ROLD: it was built for powerpc" \
    'it was built for kernel 5.15.0-1-generic'
}

@test "kernel and no ignore an installed OFED" {
  link "$OFED" "$SRC/ofa_kernel/default"
  configure 0 --with-o2ib=kernel
  assert_stack kernel
  configure 0 --without-o2ib
  assert_stack none
  assert_answers HAVE_GATE=no
}

@test "a legacy OFED's BACKPORT_INCLUDES go first, moved to where it is installed" {
  local ofed=$SRC/ofa_kernel
  make_ofed "$ofed" "$KOLD"
  rm -r "$ofed"/{configure.mk.kernel,compat,include/linux/compat-2.6.h}
  echo 'BACKPORT_INCLUDES=-I${CWD}/kernel_addons/backport/include' >"$ofed/config.mk"
  mkdir -p "$ofed/kernel_addons/backport/include/rdma"
  echo '#define BACKPORTED 7' >"$ofed/kernel_addons/backport/include/rdma/iba.h"
  echo 'BACKPORT = { value = "BACKPORTED", includes = ["rdma/iba.h"] }' >>gate.toml
  configure 0
  assert_answers HAVE_GATE=yes BACKPORT=7
  assert_has "$(cat kfeat.mk)" "KFEAT_CPPFLAGS := -I$ofed/kernel_addons/backport/include -I$ofed/include "
}

@test "the version comes from ofed_info for an installed OFED only" {
  mkdir bin
  printf '%s\n' '#!/bin/sh' 'echo 5.8-3.0.7.0' >bin/ofed_info
  chmod +x bin/ofed_info
  make_ofed "$SRC/ofa_kernel/default" "$KOLD"
  PATH=$PWD/bin:$PATH MORE_PATH=$PWD/bin configure 0
  [ "$(jq -r .target.o2ib.version kfeat.json)" = 5.8-3.0.7.0 ]
  PATH=$PWD/bin:$PATH MORE_PATH=$PWD/bin configure 0 --with-o2ib "$OFED"
  [ "$(jq -r .target.o2ib.version kfeat.json)" = null ]
}

@test "an OFED's include folder names the OFED" {
  configure 0 --with-o2ib "$OFED/include"
  assert_stack external "$OFED"
}

@test "a named folder is refused if it is for another kernel, unconfigured, no OFED or absent" {
  other_ofed other 5.14.0-1.el9.x86_64
  configure 2 --with-o2ib ./other
  assert_has "$stderr" "built for kernel 5.14.0-1.el9.x86_64, not $ROLD"
  unconfigured_source source
  configure 2 --with-o2ib ./source
  assert_has "$stderr" 'never configured'
  rm other/include/rdma/ib_cm.h
  configure 2 --with-o2ib ./other
  assert_has "$stderr" 'no OFED tree' include/rdma/ib_cm.h
  configure 2 --with-o2ib ./absent
  assert_has "$stderr" 'no such folder'
  configure 2 --with-o2ib kernal
  assert_has "$stderr" "'kernal' is not auto, yes, kernel, no or a folder"
  [ ! -e kfeat_config.h ]
}

@test "an installed OFED that is broken is exit 3, never the kernel's stack" {
  local ofed=$SRC/ofa_kernel/x86_64/$ROLD
  make_ofed "$ofed" "$KOLD"
  echo '#error half installed' >"$ofed/include/rdma/ib_cm.h"
  configure 3
  assert_has "$stderr" 'half installed'
  ofed_unexport "$ofed" rdma_destroy_id
  configure 3
  assert_has "$stderr" "$ofed" rdma_destroy_id
  rm "$ofed/Module.symvers"
  configure 3
  assert_has "$stderr" "$ofed/Module.symvers is missing"
  truncate -s -1 "$ofed/configure.mk.kernel"
  configure 3
  assert_has "$stderr" 'configure.mk.kernel is empty or cut short'
  rm "$ofed/include/rdma/ib_cm.h"
  configure 3
  assert_has "$stderr" "$ofed" include/rdma/ib_cm.h
  [ ! -e kfeat_config.h ]
}

@test "an OFED that cannot be read is exit 3, unless its place shows that it is another kernel's" {
  local ofed=$SRC/ofa_kernel/x86_64/$ROLD place
  make_ofed "$ofed" "$KOLD"
  [ "$(id -u)" -ne 0 ] || RUN_UNDER=(setpriv '--bounding-set=-dac_override,-dac_read_search')
  for place in "$SRC/ofa_kernel" "$ofed"{,/configure.mk.kernel,/include}; do
    chmod a-rx "$place"
    configure 3
    chmod a+rx "$place"
    assert_has "$stderr" "$place" 'Permission denied'
  done
  other_ofed "$SRC/ofa_kernel/x86_64/5.15.0-1-generic" 5.15.0-1-generic
  chmod a-r "$SRC/ofa_kernel/x86_64/5.15.0-1-generic/configure.mk.kernel"
  configure 0
  assert_stack external "$ofed"
}

@test "an OFED that names no kernel does not stand in for this kernel's damaged one" {
  mkdir -p "$SRC/ofa_kernel/x86_64/$ROLD/include"
  make_ofed "$SRC/ofa_kernel/default" "$KOLD"
  rm "$SRC/ofa_kernel/default/configure.mk.kernel"
  configure 3
  assert_has "$stderr" "x86_64/$ROLD cannot be used"
}

@test "the kernel's own tree is not taken for an OFED, through whatever links" {
  local place
  ln -s "$KOLD" objects
  mkdir linked
  ln -s "$KOLD_COMMON/include" "$KOLD/Module.symvers" linked
  for place in ./objects "$KOLD_COMMON" "$KOLD_COMMON/include" ./linked; do
    configure 0 --with-o2ib "$place"
    assert_stack kernel
    grep -qx 'KFEAT_SYMVERS :=' kfeat.mk
  done
  for place in "$KOLD_COMMON" "$PWD/linked"; do
    rm -rf "$SRC"
    link "$place" "$SRC/ofa_kernel/default"
    configure 0
    assert_stack kernel
  done
  configure 2 --with-o2ib "$KNEW"
  assert_has "$stderr" 'another kernel'
}

@test "an OFED whose Module.symvers is the kernel's is broken" {
  make_ofed ofed "$KOLD"
  ln -sf "$KOLD/Module.symvers" ofed/Module.symvers
  configure 3 --with-o2ib ./ofed
  assert_has "$stderr" "is the kernel's"
}

@test "with no stack that works, auto says no, and yes and kernel fail naming each place" {
  cp -rs "$KOLD" tree
  rm tree/Module.symvers
  grep -v drivers/infiniband "$KOLD/Module.symvers" >tree/Module.symvers
  kfeat 0 configure --with-linux ./tree --probes ./gate.toml
  assert_answers HAVE_GATE=no
  assert_has "$stderr" 'no RDMA stack works'
  kfeat 1 configure --with-linux ./tree --probes ./gate.toml --with-o2ib=yes
  assert_has "$stderr" "$SRC/ofa_kernel: no OFED there" "$SRC/ofa_kernel-dkms" 'rdma_destroy_id is not exported'
  kfeat 1 configure --with-linux ./tree --probes ./gate.toml --with-o2ib=kernel
  assert_has "$stderr" 'rdma_destroy_id is not exported'
}
