#!/usr/bin/env bats
# What the commands other than configure make of the installed kernels and OFEDs.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/layouts
load lib/ofed

setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  SRC=$KFEAT_ROOT/usr/src
  mkdir -p "$SRC"
}

# ./tree is an errata kernel, and $OFED was built for the first kernel of its minor release.
errata_and_ofed() {
  OFED=$SRC/ofa_kernel/default
  renamed_kernel 5.14.0-570.32.1.el9_6.x86_64
  other_ofed "$OFED" 5.14.0-570.12.1.el9_6.x86_64
  echo 'SMP.kconfig = "SMP"' >pack.toml
}

@test "targets lists each kernel once, the oldest first" {
  kfeat 0 targets
  assert_has "$output" 'none found'
  mkdir -p "$KFEAT_ROOT/lib/modules/"{"$RNEW",4.18.0}
  ln -s "$KNEW" "$KFEAT_ROOT/lib/modules/$RNEW/build"
  ln -s "$PWD/removed" "$KFEAT_ROOT/lib/modules/4.18.0/build"
  ln -s "$KNEW" "$KNEW_COMMON" "$SRC"
  object_half "$SRC/kernels/$ROLD" "$KOLD_COMMON"
  rm "$SRC/kernels/$ROLD/Module.symvers"
  kfeat 0 targets --json
  [ "$(jq -c '[.kernels[] | [.release, .symvers]]' <<<"$output")" = "[[\"$ROLD\",false],[\"$RNEW\",true]]" ]
  kfeat 0 targets
  assert_has "$output" "$KNEW" 'no Module.symvers'
}

@test "targets lists each OFED once, with its version, its kernel or its defect" {
  local ofed=$SRC/ofa_kernel/x86_64/$ROLD
  make_ofed "$ofed" "$KOLD"
  link "x86_64/$ROLD" "$SRC/ofa_kernel/default"
  unconfigured_source "$SRC/mlnx-ofed-kernel-1.0"
  mkdir "$ofed/debian" "$SRC/mlnx-ofed-kernel-1.0/debian"
  echo 'mlnx-ofed-kernel (24.10-OFED.24.10.2.1.8.1) unstable; urgency=low' >"$ofed/debian/changelog"
  echo 'mlnx-ofed-kernel (1.0) unstable; urgency=low' >"$SRC/mlnx-ofed-kernel-1.0/debian/changelog"
  kfeat 0 targets --json
  [ "$(jq -c '[.ofeds[] | [.version, .kernel, .defect != null]]' <<<"$output")" = \
    "[[\"24.10-2.1.8\",\"$ROLD\",false],[\"1.0\",null,true]]" ]
  kfeat 0 targets
  assert_has "$output" "$ofed" "built for $ROLD" 'unusable: it is OFED source'
}

@test "diff takes --o2ib-errata for both sides, and kfeat.toml can give it" {
  errata_and_ofed
  kfeat 0 diff ./tree ./tree --probes pack.toml --o2ib-errata --json
  jq -e '.old.o2ib.stack == "external" and .new.o2ib.stack == "external"' <<<"$output"
  echo 'o2ib-errata = true' >kfeat.toml
  kfeat 0 configure --with-linux ./tree --probes pack.toml --with-o2ib "$OFED"
}

@test "a matrix pairs an OFED with its other errata on request, and passes that on to the build" {
  errata_and_ofed
  mkdir project
  cp pack.toml project
  printf '%s\n' 'probes = "./pack.toml"' '[[product]]' "linux = '$PWD/tree'" "o2ib = ['kernel', '$OFED']" >project/m.toml
  kfeat 0 matrix project/m.toml --list
  [ "${#lines[@]}" -eq 1 ]
  assert_has "$stderr" 'o2ib-errata = true'
  printf '%s\n' 'o2ib-errata = true' 'no-symvers = true' \
    'build = "{kfeat} configure --with-linux {linux} --with-o2ib {o2ib} --probes pack.toml && touch m.ko"' >>project/m.toml
  kfeat 0 matrix project/m.toml --json
  [ "$(jq -c '[.cells[].report.target.o2ib.stack]' <<<"$output")" = '["kernel","external"]' ]
}
