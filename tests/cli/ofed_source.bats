#!/usr/bin/env bats
# A matrix builds an OFED's source for each kernel, keeps the result, and tells a refusal from a fault.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # for the OFED's shell; bats sets output and stderr

load lib/common
load lib/tiny
load lib/matrix
load lib/ofed
load lib/ofed_source

setup() {
  common_setup
  export KFEAT_CACHE_DIR=$PWD/cache OFED_RUNS=$PWD/runs
  touch "$OFED_RUNS"
  ofed_source ofed 25.10
  printf '%s\n' '[HAVE_MEMORY]' 'requires = ["HAVE_O2IB"]' 'code = "return HAVE_OFED_MEMORY;"' >pack.toml
  OLD=$ROLD+ofed-25.10 NEW=$RNEW+ofed-25.10
}

# pairs KERNELS [OFED [LINE...]]: writes ./m.toml, with a product. KERNELS are joined by "', '".
pairs() {
  printf '%s\n' 'probes = ["./pack.toml"]' '[[product]]' "linux = ['$1']" "o2ib = '${2:-./ofed}'" "${@:3}" >m.toml
}
both() { pairs "$KOLD', '$KNEW"; }
only_old() { echo 'BUILD_EXCLUSIVE_KERNEL="^6\.1\."' >>ofed/dkms.conf; }
checksums() { find ofed -type f -exec cksum {} + | sort; }

@test "source is built for each kernel as its dkms.conf says, in a copy, and only once" {
  local before
  before=$(checksums)
  both
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=ok $NEW=ok" ]
  [ "$(jq -r '[.cells[].report | .results.HAVE_MEMORY.answer, .target.o2ib.version] | join(" ")' out/matrix.json)" = \
    'no 25.10 yes 25.10' ]
  assert_has "$(cat "out/cells/$OLD/log.txt")" "configuring for $ROLD" --as-dkms-says
  [ "$(checksums)" = "$before" ]
  [ -z "$(find cache/packages -name 'core.*o')" ]

  kfeat 0 matrix m.toml -o again
  [ "$(ofed_runs)" = "$ROLD $RNEW" ]
  assert_same_reports out again
}

@test "a driver is built against the built tree" {
  tiny_driver drv
  printf '%s\n' '#include <linux/compat-2.6.h>' '#if !HAVE_OFED_FEATURE' '#error not configured' '#endif' >>drv/m.c
  pairs "$KOLD" ./ofed 'no-symvers = true' "build = 'make -C {linux} M=\$PWD/drv KCFLAGS=-I{o2ib}/include modules'"
  kfeat 0 matrix m.toml -o out
  [ "$(cell out "$OLD" '.modules[]')" = drv/m.ko ]
}

@test "configure does not build an OFED" {
  kfeat 2 configure --with-linux "$KOLD" --with-o2ib ./ofed --probes ./pack.toml
  assert_has "$stderr" 'never configured'
  [ -z "$(ofed_runs)" ]
}

@test "a change of the OFED, of the kernel's content or of the compiler builds again, and a touch does not" {
  tiny_kernel own/linux-headers-tiny "$ROLD"
  printf '%s\n' '#!/bin/sh' 'exec gcc "$@"' >cc
  chmod +x cc
  pairs own/linux-headers-tiny ./ofed "make = { CC = '$PWD/cc' }"
  builds() { kfeat 0 matrix m.toml -o out && [ "$(wc -l <runs)" = "$1" ]; }
  builds 1
  find ofed own cc -type f -exec touch {} +
  builds 1
  echo >>ofed/core.c
  builds 2
  echo >>own/linux-headers-common/include/linux/fs.h
  builds 3
  sed -i '1s/^0x./0x1/' own/linux-headers-tiny/Module.symvers
  builds 4
  echo >>cc
  builds 5
}

@test "the cell's variables reach configure and Kbuild, and the environment's CC does not" {
  printf '%s\n' '#if WORD != 7' '#error no word' '#endif' >>ofed/core.c
  { echo 'probes = ["./pack.toml"]'
    printf '%s\n' '[[target]]' 'name = "given"' "linux = '$KOLD'" 'o2ib = "./ofed"' \
      'make = { CC = "gcc -DWORD=7" }'
    printf '%s\n' '[[target]]' 'name = "plain"' "linux = '$KOLD'" 'o2ib = "./ofed"' \
      'make = { KCFLAGS = "-DWORD=7" }'; } >m.toml
  CC=elsewhere kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = 'given=ok plain=ok' ]
  grep -x 'CONFIGURED_WITH=gcc -DWORD=7' "$(jq -r .target.o2ib.path out/cells/given/kfeat.json)/configure.mk.kernel"
  run ! grep elsewhere "$(jq -r .target.o2ib.path out/cells/plain/kfeat.json)/configure.mk.kernel"
}

@test "cells and runs that want the same build wait for one" {
  pairs "$KOLD" ./ofed 'name = "a"'
  printf '%s\n' '[[target]]' 'name = "b"' "linux = '$KOLD'" 'o2ib = "./ofed"' >>m.toml
  export OFED_TROUBLE='sleep 0.5'
  "$KFEAT" matrix m.toml -j2 -o other >/dev/null 2>&1 3>&- &
  kfeat 0 matrix m.toml -j2 -o out
  wait $!
  [ "$(cells out) $(cells other)" = 'a=ok b=ok a=ok b=ok' ]
  [ "$(ofed_runs)" = "$ROLD" ]
}

@test "a cell that is killed or times out in its build is broken, and the next run builds anew" {
  pairs "$KOLD"
  mkdir tmp
  # The cell's process is the nearest kfeat above the OFED's configure.
  TMPDIR=$PWD/tmp OFED_TROUBLE='p=$$; until [ "$(cat /proc/$p/comm)" = kfeat ]; do p=$(cut -d" " -f4 /proc/$p/stat); done
    kill -9 $p; exit 1' kfeat 1 matrix m.toml -o out
  [ "$(cell out "$OLD" '.status + " " + .stage')" = 'broken ofed' ]
  assert_has "$(cat "out/cells/$OLD/log.txt")" 'configuring for'

  OFED_TROUBLE='sleep 600' kfeat 1 matrix m.toml -o out --timeout 2
  [ "$(cells out)" = "$OLD=broken" ]

  : >runs
  kfeat 0 matrix m.toml -o out
  [ "$(ofed_runs)" = "$ROLD" ]
}

@test "without a cache, the OFED is built for the run" {
  pairs "$KOLD"
  kfeat 0 matrix m.toml -o out --no-cache
  [ "$(cells out)" = "$OLD=ok" ]
  [ ! -e cache ]
}

@test "a pair that the OFED refuses is unsupported in every report, and fails no matrix that checked another" {
  sed -i "/^eval/a case \$KVERSION in 6.12*) echo 'Kernel <6.12> is not supported.'; exit 1 ;; esac" \
    ofed/ofed_scripts/configure
  both
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=ok $NEW=unsupported" ]
  assert_has "$output" "$NEW: unsupported" 'Kernel <6.12> is not supported.' '1 of 2 targets passed' '1 target unsupported'
  [ "$(jq -c '[.passed, .unsupported, .cells[1].stage]' out/matrix.json)" = '[true,1,"ofed"]' ]
  assert_has "$(cat out/matrix.md)" ': unsupported' 'Kernel <6.12> is not supported.' '1 target unsupported'
  assert_has "$(cat out/matrix.html)" '<b>unsupported</b>' 'Kernel &lt;6.12&gt; is not' '1 target unsupported'
  assert_lacks "$(cat out/matrix.html)" 'class="failed"'
  assert_has "$(cat out/junit.xml)" 'tests="2" failures="0" errors="0"' 'skipped="1"' \
    "<skipped message=\"the OFED does not support $RNEW"

  kfeat 0 matrix m.toml -o again
  [ "$(ofed_runs)" = "$ROLD $RNEW" ]
  assert_same_reports out again
  assert_has "$(cat "again/cells/$NEW/log.txt")" "configuring for $RNEW"
}

@test "each BUILD_EXCLUSIVE key of dkms.conf excludes what it says, before anything is configured" {
  cp ofed/dkms.conf plain.conf
  pairs "$KOLD"
  local key
  for key in 'KERNEL=^5' ARCH=aarch64 KERNEL_MIN=6.2 KERNEL_MAX=5.15 CONFIG=CONFIG_ABSENT 'CONFIG=!CONFIG_MODULES'; do
    { cat plain.conf; echo "BUILD_EXCLUSIVE_$key"; } >ofed/dkms.conf
    kfeat 1 matrix m.toml -o out
    [ "$(cells out)" = "$OLD=unsupported" ]
    assert_has "$(cell out "$OLD" .message)" "BUILD_EXCLUSIVE_$key"
  done
  [ -z "$(ofed_runs)" ]
  { cat plain.conf
    printf 'BUILD_EXCLUSIVE_%s\n' 'KERNEL=^6' ARCH=x86_64 KERNEL_MIN=6.1 KERNEL_MAX=6.10 \
      'CONFIG="CONFIG_MODULES !CONFIG_ABSENT"'; } >ofed/dkms.conf
  kfeat 0 matrix m.toml -o out
}

@test "the patches and the MAKE that dkms.conf has for a kernel are used for that kernel" {
  mkdir ofed/patches
  printf '%s\n' '--- a/include/rdma/ofed_only.h' '+++ b/include/rdma/ofed_only.h' '@@ -1 +1,2 @@' \
    ' int ofed_call(void);' '+int for_old(void);' >ofed/patches/old.patch
  printf '%s\n' 'PATCH[0]=old.patch' 'PATCH_MATCH[0]="^6\.1\."' 'MAKE_MATCH[1]="^6\.12"' \
    'MAKE[1]="make -C $dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION/build FOR=new"' >>ofed/dkms.conf
  both
  kfeat 0 matrix m.toml -o out
  assert_has "$(cat "out/cells/$OLD/log.txt")" 'patching file'
  assert_lacks "$(cat "out/cells/$OLD/log.txt")" FOR=new
  assert_has "$(cat "out/cells/$NEW/log.txt")" FOR=new
  assert_lacks "$(cat "out/cells/$NEW/log.txt")" 'patching file'
}

@test "source that does not compile or link for a kernel is unsupported, with the error" {
  printf '%s\n' 'void *f(struct module *m);' 'void *f(struct module *m) { return m->mem; }' >>ofed/core.c
  both
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=unsupported $NEW=ok" ]
  assert_has "$(cell out "$OLD" .message)" 'does not build: core.c:10:' "no member named 'mem'"

  printf '%s\n' 'int gone(void), g(void);' 'int g(void) { return gone(); }' >>ofed/core.c
  pairs "$KNEW"
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "$NEW=unsupported" ]
  assert_has "$(cell out "$NEW" .message)" 'does not export gone'
}

@test "a fault of the machine is broken, even if configure goes on or blames the kernel, and is not kept" {
  pairs "$KOLD"
  local trouble
  while IFS='|' read -r trouble expected; do
    OFED_TROUBLE=$trouble kfeat 1 matrix m.toml -o out
    [ "$(cell out "$OLD" '.status + " " + .stage')" = 'broken ofed' ]
    assert_has "$(cell out "$OLD" .message)" "$expected"
  done <<'END'
no-such-autoconf; echo This kernel is not supported; exit 1|no-such-autoconf: not found
no-such-patch; echo '#error unpatched' >>core.c|no-such-patch: not found
cat core.c >/dev/full; echo '#error cut' >>core.c|No space left on device
echo 'gcc: fatal error: Killed signal terminated program cc1' >compat/tests.log|Killed signal
echo 'Unsupported parameter --kernel-sources'; exit 1|Unsupported parameter
echo 'configure: error: C compiler cannot create executables'; exit 77|cannot create executables
echo all: >makefile|no Module.symvers
KVERSION=5.4.0 objects=/; echo all: >makefile; cp rdma.symvers Module.symvers|built for 5.4.0
END
  kfeat 0 matrix m.toml -o out
}

@test "a damaged kernel tree is broken, and not unsupported" {
  tiny_kernel own/linux-headers-tiny "$ROLD"
  pairs own/linux-headers-tiny
  echo '#include <linux/fs.h>' >>ofed/core.c
  echo '#include <linux/lost.h>' >>own/linux-headers-common/include/linux/fs.h
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=broken" ]
  assert_has "$output" 'is at fault, and not the OFED' linux/lost.h

  echo 'junk' >>own/linux-headers-common/include/linux/module.h
  touch own/linux-headers-common/include/linux/lost.h
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=broken" ]
  assert_has "$output" 'no empty module either'

  rm own/linux-headers-tiny/Module.symvers
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "$OLD=broken" ]
  assert_has "$output" 'Module.symvers is missing'
}

@test "a matrix that checked nothing fails, and a shard leaves that to merge" {
  only_old
  pairs "$KNEW"
  kfeat 1 matrix m.toml -o out
  assert_has "$output" 'so nothing was checked'
  assert_has "$(cat out/junit.xml)" 'tests="2" failures="1"' 'nothing was checked"/>'
  kfeat 1 matrix m.toml -o out -q
  assert_has "$stderr" 'nothing was checked'
  kfeat 0 matrix m.toml --shard 1/2 -o s1
  assert_has "$stderr" 'only merge can tell'
  kfeat 0 matrix m.toml --shard 2/2 -o s2
  kfeat 1 merge s1 s2 -o merged

  both
  kfeat 0 matrix m.toml --shard 1/2 -o s1
  kfeat 0 matrix m.toml --shard 2/2 -o s2
  kfeat 0 merge s1 s2 -o merged
  [ "$(cells merged)" = "$OLD=ok $NEW=unsupported" ]
}

@test "a cell that has answers in the baseline and is now unsupported is a finding, and one that never had is not" {
  both
  kfeat 0 matrix m.toml -o before
  only_old
  kfeat 1 matrix m.toml -o after --baseline before
  assert_has "$output" "$NEW has answers in the baseline, and is now unsupported"
  kfeat 1 merge after -o merged
  assert_has "$(cat merged/junit.xml)" 'is now unsupported'

  kfeat 0 matrix m.toml -o out --baseline after
  [ "$(jq .not_compared out/matrix.json)" = 0 ]
  pairs "$KOLD"
  kfeat 0 matrix m.toml -o out --baseline after
}

@test "history builds the OFED too, and history and audit pass over an unsupported target" {
  kfeat 0 history "$KOLD" "$KNEW" --with-o2ib ./ofed --probes ./pack.toml --name HAVE_MEMORY
  assert_has "$output" no yes
  [ "$(ofed_runs)" = "$ROLD $RNEW" ]

  only_old
  kfeat 3 history "$KOLD" "$KNEW" --with-o2ib ./ofed --probes ./pack.toml --json
  [ "$(jq -r '[.targets[].status] | join(" ")' <<<"$output")" = 'ok unsupported' ]
  both
  kfeat 0 matrix m.toml -o out
  kfeat 3 history out
  assert_has "$output" "stepped over $NEW, which is unsupported"
  mkdir src
  printf '%s\n' '#ifdef HAVE_MEMORY' '#endif' >src/a.c
  kfeat 0 audit --source src out
}

@test "an older OFED's DKMS script, which installs files, is not run, and its own options are used" {
  cp ofed/install_everything ofed/ofed_scripts/pre_build.sh
  printf '%s\n' '#!/bin/sh' '[ "$3" = get-config ] && echo --its-own-option' >ofed/ofed_scripts/dkms_ofed
  chmod +x ofed/ofed_scripts/dkms_ofed
  echo 'MAKE="./ofed_scripts/pre_build.sh $kernelver $kernel_source_dir"' >ofed/dkms.conf
  mv ofed mlnx-ofed-kernel-24.10.OFED.24.10.2.1.8.1
  pairs "$KOLD" './mlnx-*'
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "$ROLD+ofed-24.10-2.1.8=ok" ]
  [ "$(jq -r '.cells[0].report.target.o2ib.version' out/matrix.json)" = 24.10-2.1.8 ]
  assert_has "$(cat out/cells/*/log.txt)" "--kernel-version=$ROLD" --its-own-option
  [ "$(ofed_runs)" = "$ROLD" ]
}

@test "source may be a tar file, a tar file inside a package, or a folder with a space in its name" {
  mkdir -p packages usr/src/ofa_kernel-5.8
  rm ofed/dkms.conf
  cp -a ofed usr/src/ofa_kernel-5.8/source
  tar czf packages/source.tgz usr
  tar czf mlnx-ofa_kernel-5.9.tgz --transform 's,^ofed,mlnx-ofa_kernel-5.9,S' ofed
  tar cf packages/outer.tar mlnx-ofa_kernel-5.9.tgz
  mv ofed 'packages/my ofed'
  pairs "$KOLD" 'packages/*'
  kfeat 0 matrix m.toml -o out
  [ "$(jq -r '[.cells[] | .name + "=" + .status] | sort | join(",")' out/matrix.json)" = \
    "$ROLD+my ofed=ok,$ROLD+ofed-5.8=ok,$ROLD+ofed-5.9=ok" ]
}

@test "a package's built tree is used for its kernel, and its source for another" {
  mkdir -p usr/src
  mv ofed usr/src/ofa_kernel-25.10
  make_ofed "usr/src/ofa_kernel/x86_64/$ROLD" "$KOLD"
  tar cf devel.tar usr
  printf '%s\n' 'probes = ["./pack.toml"]' '[[target]]' 'name = "old"' "linux = '$KOLD'" 'o2ib = "devel.tar"' \
    '[[target]]' 'name = "new"' "linux = '$KNEW'" 'o2ib = "devel.tar"' >m.toml
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = 'old=ok new=ok' ]
  [ "$(ofed_runs)" = "$RNEW" ]
}
