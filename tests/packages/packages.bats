#!/usr/bin/env bats
# Targets from packages: Debian's real ones, and rpms and tarballs that are made here.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/matrix
load ../cli/lib/ofed
load ../cli/lib/packages

setup_file() {
  FLAVOUR=$(debian_package "${K61##*/}")
  COMMON=$(debian_package "${K61_COMMON##*/}")
  KBUILD=$(debian_package linux-kbuild-6.1)
  export FLAVOUR COMMON KBUILD
}

# make_rpm NAME DIR: ./NAME.rpm, with the usr/ in DIR, and a script that would make ./ran.
make_rpm() {
  local top=$BATS_TEST_TMPDIR/rpm
  mkdir -p "$top"
  printf '%s\n' "Name: $1" 'Version: 1' 'Release: 1' 'Summary: test' 'License: GPL-2.0' 'AutoReqProv: no' \
    '%description' '%install' "cp -al $(realpath "$2")/usr %{buildroot}" \
    '%post' "touch $BATS_TEST_TMPDIR/ran" '%files' /usr >"$top/spec"
  rpmbuild -bb --quiet -D "_topdir $top" -D "_tmppath $top" -D "_rpmdir $PWD" -D "_rpmfilename $1.rpm" \
    -D '__os_install_post %{nil}' -D '__spec_install_post %{nil}' -D '_build_id_links none' \
    -D '_binary_payload w1.gzdio' "$top/spec"
}

# make_tar FILE ENTRY...: each entry is NAME, NAME->LINK or NAME=>HARDLINK, exactly as given.
make_tar() {
  python3 - "$@" <<'END'
import sys, tarfile
with tarfile.open(sys.argv[1], "w") as tar:
    for word in sys.argv[2:]:
        entry = tarfile.TarInfo(word)
        for arrow, kind in (("->", tarfile.SYMTYPE), ("=>", tarfile.LNKTYPE)):
            if arrow in word:
                entry.name, entry.linkname = word.split(arrow)
                entry.type = kind
        tar.addfile(entry)
END
}

@test "configure takes a set of Debian's packages, which work where they are unpacked" {
  matrix_pack
  kfeat 0 configure --with-linux "$FLAVOUR" "$COMMON" "$KBUILD" --without-o2ib --probes ./pack.toml
  assert_answers HAVE_LIST=yes HAVE_NOTHING=no HAVE_MODULE_MEMORY=no
  assert_has "$(jq -r .target.linux kfeat.json)" "$KFEAT_CACHE_DIR/packages/"
  # The same packages are installed here, so a path that leads out of the cache would work too.
  local tree
  tree=$(jq -r .target.linux_obj kfeat.json)
  run ! grep ' /usr/' "$tree/Makefile"
  assert_has "$(realpath "$tree/scripts")" "$KFEAT_CACHE_DIR/packages/"
}

@test "a matrix over debs, rpms and a tarball builds and verifies, past a broken cell" {
  mkdir -p project/{driver,pkgs}
  # One tree with everything in it, as kernel-devel has.
  local tree=devel/usr/src/kernels/$R61
  mkdir -p "$tree"
  cp -rL "$K61"/{.config,Module.symvers,arch,include,scripts,tools} "$tree"
  cp -rn "$K61_COMMON"/{Makefile,include} "$tree"
  cp -rn "$K61_COMMON/arch/x86" "$tree/arch"
  make_ofed "mofed/usr/src/ofa_kernel/x86_64/$R61" "$K61"
  make_ofed tarred "$K61"
  make_ofed project/pkgs/folder "$K61"
  cd project/pkgs || return
  make_rpm kernel-devel ../../devel
  make_rpm mofed ../../mofed
  tar -C ../.. -czf tarred.tar.gz tarred
  ln -s "$FLAVOUR" "$COMMON" "$KBUILD" .
  head -c 100000 "$FLAVOUR" >truncated.deb
  cd .. || return
  printf '%s\n' '[HAVE_DESTROY_ID]' 'exported = "rdma_destroy_id"' >pack.toml
  printf '%s\n' 'obj-m := m.o' "include \$(ANSWERS)/kfeat.mk" >driver/Kbuild
  printf '%s\n' '#include <linux/module.h>' 'void rdma_destroy_id(void *id);' \
    'void *volatile used = rdma_destroy_id;' 'MODULE_LICENSE("GPL");' >driver/m.c
  cat >m.toml <<'END'
probes = ["./pack.toml"]
build = "make -C {linux} M=$PWD/driver ANSWERS={out} modules"
[[product]]
linux = "pkgs/*.deb"
o2ib = ["pkgs/mofed.rpm"]
[[target]]
name = "rpm"
linux = "pkgs/kernel-devel.rpm"
o2ib = "pkgs/tarred.tar.gz"
[[target]]
name = "mixed"
linux = "pkgs/kernel-devel.rpm"
o2ib = "pkgs/folder"
build = "echo obj-m := m.o >driver/Kbuild; make -C {linux} M=$PWD/driver modules"
END
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "$R61+mofed=ok truncated=broken rpm=ok mixed=failed" ]
  [ "$(cell out rpm '.modules[]')" = driver/m.ko ]
  [ "$(cell out mixed .stage)" = verify ]
  assert_has "$(cell out mixed .message)" 'driver/m.ko will not load' rdma_destroy_id
  assert_has "$(cell out truncated .message)" truncated.deb
  modprobe --dump-modversions "out/cells/$R61+mofed/modules/driver/m.ko" | grep -q '^0x0fed.*rdma_destroy_id'
  [ "$(ls driver)" = "$(printf '%s\n' Kbuild m.c)" ]
  [ ! -e ../ran ]
}

@test "a missing companion package is named" {
  kfeat 2 configure --with-linux "$FLAVOUR"
  assert_has "$stderr" "${K61_COMMON##*/}" linux-kbuild-6.1
  kfeat 2 configure --with-linux "$KBUILD"
  assert_has "$stderr" 'no prepared kernel tree'
}

@test "an entry that would land outside the folder is refused" {
  mkdir outside
  touch outside/old
  make_tar dots.tar ../../../escaped
  make_tar absolute.tar "$PWD/outside/escaped"
  make_tar link.tar "door->$PWD/outside" door/escaped
  make_tar hard.tar "copy=>$PWD/outside/old"
  make_tar hard-link.tar "door->$PWD/outside" 'copy=>door/old'
  for package in *.tar; do
    kfeat 2 configure --with-linux "$package" --cache-dir cache
    assert_has "$stderr" "$package" 'would land outside'
  done
  make_tar door.tar "door->$PWD/outside"
  make_tar through.tar door/escaped
  kfeat 2 configure --with-linux door.tar through.tar --cache-dir cache
  assert_has "$stderr" 'would land outside'
  [ -z "$(find . -name escaped)" ]
  [ "$(stat -c %h outside/old)" = 1 ]
}

@test "a package past the size limit is refused, and leaves nothing in the cache" {
  truncate -s 3M zeros
  tar -czf large.tar.gz zeros
  KFEAT_MAX_UNPACKED_MIB=2 kfeat 2 configure --with-linux large.tar.gz --cache-dir cache
  assert_has "$stderr" 'large.tar.gz is too large' '2 MiB' KFEAT_MAX_UNPACKED_MIB
  [ -z "$(find cache/packages -mindepth 1 -type d)" ]
}

@test "a deb's maintainer scripts are not run" {
  make_ofed deb/usr/src/ofa_kernel/default "$K61"
  mkdir -m 755 deb/DEBIAN
  printf '%s\n' 'Package: mofed' 'Version: 1' 'Architecture: all' 'Maintainer: nobody' 'Description: test' \
    >deb/DEBIAN/control
  for script in deb/DEBIAN/{preinst,postinst}; do
    printf '#!/bin/sh\ntouch %s/ran\n' "$PWD" >"$script"
    chmod 755 "$script"
  done
  dpkg-deb -Zgzip --build deb mofed.deb
  matrix_pack
  kfeat 0 configure --with-linux "$K61" --with-o2ib mofed.deb --probes ./pack.toml
  [ "$(jq -r .target.o2ib.stack kfeat.json)" = external ]
  [ ! -e ran ]
}

@test "SUSE's flavour rpm needs its source rpm, which diff and a matrix find beside it" {
  local objects=a/usr/src/linux-6.1.0-59-obj/x86_64/default source=b/usr/src/linux-6.1.0-59
  mkdir -p "$objects" "$source/arch"
  cp -rL "$K61"/{.config,Module.symvers,arch,include,scripts,tools} "$objects"
  cp -rL "$K61_COMMON"/{Makefile,include,scripts} "$source"
  cp -r "$K61_COMMON/arch/x86" "$source/arch"
  echo 'include ../../../linux-6.1.0-59/Makefile' >"$objects/Makefile"
  make_rpm kernel-default-devel a
  make_rpm kernel-devel b
  echo 'HAVE_LIST.type = "struct list_head"' >pack.toml
  kfeat 2 configure --with-linux kernel-default-devel.rpm --probes pack.toml
  assert_has "$stderr" 'incomplete without kernel-devel'
  kfeat 0 diff kernel-default-devel.rpm "$K61" --probes pack.toml
  printf '%s\n' 'probes = "./pack.toml"' '[[product]]' 'linux = "kernel-*.rpm"' >m.toml
  kfeat 0 matrix m.toml --json
  [ "$(jq -c '[.cells[] | [.name, .report.results.HAVE_LIST.answer]]' <<<"$output")" = "[[\"$R61\",\"yes\"]]" ]
}

@test "diff finds a deb's companions beside it" {
  ln -s "$FLAVOUR" "$COMMON" "$KBUILD" .
  echo 'HAVE_LIST.type = "struct list_head"' >pack.toml
  kfeat 0 diff "${FLAVOUR##*/}" "$K61" --probes pack.toml
}
