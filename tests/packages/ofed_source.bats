#!/usr/bin/env bats
# An OFED's source in real packages, built by real Kbuild, and a driver that is verified against it.
# shellcheck disable=SC2016  # $(src) is for make

load ../cli/lib/common
load ../cli/lib/matrix
load ../cli/lib/ofed
load ../cli/lib/ofed_source

setup() {
  common_setup
  export OFED_RUNS=$PWD/runs
  mkdir -p project/drv
  printf '%s\n' '[HAVE_OFED_CALL]' 'includes = ["rdma/ofed_only.h"]' 'requires = ["HAVE_O2IB"]' \
    'exported = "ofed_call"' >project/pack.toml
}

@test "a DKMS deb is built by Kbuild, and a driver that calls it will load" {
  ofed_source deb/usr/src/mlnx-ofed-kernel-25.10 25.10
  mkdir -m 755 deb/DEBIAN
  printf '%s\n' 'Package: small-dkms' 'Version: 1' 'Architecture: all' 'Maintainer: nobody' 'Description: test' \
    >deb/DEBIAN/control
  dpkg-deb -Zgzip --build deb small-dkms.deb
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := m.o' >project/drv/Kbuild
  printf '%s\n' '#include <linux/module.h>' '#include <rdma/ofed_only.h>' \
    'static int __init start(void) { return ofed_call(); }' 'module_init(start);' 'MODULE_LICENSE("GPL");' \
    >project/drv/m.c
  printf '%s\n' 'probes = ["./pack.toml"]' 'build = "cp {out}/kfeat* drv && make -C drv -f kfeat.mk modules"' \
    '[[product]]' "linux = '$K61'" 'o2ib = "../small-dkms.deb"' >project/m.toml
  kfeat 0 matrix project/m.toml -o out
  [ "$(cell out "$R61+ofed-25.10" .report.results.HAVE_OFED_CALL.answer)" = yes ]
  assert_has "$(cat out/cells/*/log.txt)" 'drv/m.ko will load'
}

@test "a source rpm's tar file is built" {
  ofed_source mlnx-ofa_kernel-5.8 5.8
  tar czf mlnx-ofa_kernel-5.8.tgz mlnx-ofa_kernel-5.8
  printf '%s\n' 'Name: mlnx-ofa_kernel' 'Version: 5.8' 'Release: 1' 'Summary: test' 'License: GPL-2.0' \
    'Source: mlnx-ofa_kernel-5.8.tgz' '%description' >small.spec
  rpmbuild -bs --quiet -D "_topdir $PWD/rpm" -D "_sourcedir $PWD" -D "_srcrpmdir $PWD" small.spec
  printf '%s\n' 'probes = ["./pack.toml"]' '[[product]]' "linux = '$K61'" 'o2ib = "../*.src.rpm"' >project/m.toml
  kfeat 0 matrix project/m.toml -o out
  [ "$(cell out "$R61+ofed-5.8" .report.results.HAVE_OFED_CALL.answer)" = yes ]
}
