#!/usr/bin/env bats
# The order of releases, against rpm's and dpkg's own, for history and for both default kernels.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/export
load ../cli/lib/matrix

setup() {
  common_setup
  echo 'MODULES.kconfig = "MODULES"' >pack.toml
  export_packs ./pack.toml
}

rpm_is_older() { [ "$(rpm --eval "%{lua: print(rpm.vercmp('$1', '$2'))}")" = -1 ]; }

dpkg_is_older() { dpkg --compare-versions "$1" lt "$2"; }

# assert_order TOOL RELEASE=PACKAGE_VERSION...: the tool finds them oldest first, and so does kfeat.
assert_order() {
  local tool=$1 pair release previous='' releases=() number=99
  shift
  export KFEAT_ROOT=$PWD/root
  for pair; do
    release=${pair%=*}
    releases+=("$release")
    [ -z "$previous" ] || "${tool}_is_older" "$previous" "${pair#*=}"
    previous=${pair#*=}
    # The files and folders are named in the opposite order.
    number=$((number - 1))
    saved_report "$release" A=yes >"$number.json"
    # These trees have only a release, which is named before they are found wanting.
    mkdir -p "root/usr/src/kernels/$number/include/generated"
    echo "#define UTS_RELEASE \"$release\"" >"root/usr/src/kernels/$number/include/generated/utsrelease.h"
    kfeat 3 configure --probes ./pack.toml
    assert_has "$stderr" "newest installed, $release"$'\n'
    script 3
    assert_has "$stderr" "newest installed, $release"$'\n'
  done
  kfeat 0 history --json ./??.json
  [ "$(jq -r '[.targets[].release] | join(" ")' <<<"$output")" = "${releases[*]}" ]
}

# rpms RELEASE...: each with its package's version, which lacks the architecture or the flavour.
rpms() {
  local release version
  for release; do
    version=${release%.x86_64}
    echo "$release=${version%-default}"
  done
}

@test "RHEL: a minor's first kernel, its errata, and the rebuilders' suffixes" {
  # shellcheck disable=SC2046  # a list
  assert_order rpm $(rpms 4.18.0-80.el8.x86_64 4.18.0-240.el8.x86_64 4.18.0-240.1.1.el8_3.x86_64 \
    4.18.0-553.el8_10.x86_64 4.18.0-553.5.1.el8_10.x86_64 4.18.0-553.16.1.el8_10.x86_64 \
    4.18.0-553.16.1.el8_10.cloud.0.1.x86_64 4.18.0-553.16.1.0.1.el8_10.x86_64 5.14.0-70.13.1.el9_0.x86_64 \
    5.14.0-362.24.1.el9_3.x86_64 5.14.0-362.24.1.el9_3.0.1.x86_64 5.14.0-362.24.2.el9_3.x86_64)
}

@test "SUSE and Amazon Linux" {
  # shellcheck disable=SC2046  # a list
  assert_order rpm $(rpms 5.3.18-57-default 5.3.18-59.5-default 5.3.18-150300.59.43-default \
    5.10.205-195.807.amzn2.x86_64 5.10.209-198.812.amzn2.x86_64 5.14.21-150500.53-default \
    5.14.21-150500.55.7-default 5.14.21-150500.55.12-default 6.1.79-99.164.amzn2023.x86_64 \
    6.1.102-108.177.amzn2023.x86_64)
}

@test "Debian, Ubuntu and Ubuntu's mainline builds" {
  assert_order dpkg 6.1.0-0.deb11.13-amd64=6.1.55-1~bpo11+1 6.1.0-13-amd64=6.1.55-1 6.1.0-59-amd64=6.1.170-1 \
    6.8.0-31-generic=6.8.0-31.31 6.8.0-100-generic=6.8.0-100.100 \
    6.8.0-060800rc1-generic=6.8.0-060800rc1.202401212233 6.8.0-060800rc7-generic=6.8.0-060800rc7.202403032133 \
    6.8.0-060800-generic=6.8.0-060800.202403131158 6.8.1-060801-generic=6.8.1-060801.202403151937 \
    6.12.9+bpo-amd64=6.12.9-1~bpo12+1 6.12.48+deb13-amd64=6.12.48-1
}
