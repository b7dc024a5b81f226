#!/usr/bin/env bats
# How the scripts install with dnf. The real dnf and rpm work on a root of the test's own, with
# empty packages in repositories that are laid out as AlmaLinux's are.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common

# empty_rpm REPOSITORY NAME [FILE]: the package holds nothing, or that file as /etc/yum.repos.d/FILE.
empty_rpm() {
  printf '%s\n' "Name: $2" 'Version: 1' 'Release: 1' 'Summary: test' 'License: MIT' 'BuildArch: noarch' '%description' \
    '%install' "${3:+install -D -m 644 $PWD/$3 %{buildroot\}/etc/yum.repos.d/$3}" '%files' "${3:+/etc/yum.repos.d/$3}" >spec
  HOME=$PWD rpmbuild -bb --quiet -D "_topdir $PWD/top" -D "_tmppath $PWD" -D "_rpmdir $PWD/$1" spec
}

# repository ID ENABLED: prints its definition.
repository() { printf '%s\n' "[$1]" "name=$1" "baseurl=file://$BATS_FILE_TMPDIR/$1" "enabled=$2" gpgcheck=0; }

setup_file() {
  local name
  cd "$BATS_FILE_TMPDIR" || return
  for name in gcc-c++ cmake make binutils pkgconf-pkg-config elfutils{,-libelf}-devel libarchive-devel; do
    empty_rpm appstream "$name"
  done
  for name in kmod-devel xxhash-devel; do empty_rpm crb "$name"; done
  for name in {fmt,json,cli11,tomlplusplus}-devel; do empty_rpm epel "$name"; done
  repository epel 1 >epel.repo
  empty_rpm extras epel-release epel.repo
  for name in appstream crb epel extras; do createrepo_c -q --no-database "$name"; done
}

# host RELEASE: a fresh machine of that major release, which has dnf and no apt.
host() {
  local tool
  mkdir -p bin root/etc/yum.repos.d
  for tool in bash env awk grep id dirname readlink; do ln -s "$(type -P "$tool")" bin; done
  printf '%s\n' '#!/bin/sh' "PATH='$PATH' exec dnf --installroot='$PWD/root' --releasever=$1 --noplugins \\" \
    "--setopt=reposdir='$PWD/root/etc/yum.repos.d' \"\$@\"" >bin/dnf
  printf '%s\n' '#!/bin/sh' "PATH='$PATH' exec rpm --root '$PWD/root' -D 'rhel $1' \"\$@\"" >bin/rpm
  chmod +x bin/{dnf,rpm}
  { repository appstream 1; repository extras 1; repository crb 0; } >root/etc/yum.repos.d/host.repo
}

# on_host COMMAND...: runs it as root, with the scripts' functions.
on_host() {
  # shellcheck disable=SC2016  # that shell expands them
  unshare --map-root-user env HOME="$PWD" PATH="$PWD/bin" bash -euo pipefail -c 'source "$0"; "$@"' \
    "$ROOT/scripts/lib/setup.bash" "$@"
}

@test "on a fresh host the build's packages come from CRB and EPEL, and a second run installs nothing" {
  host 9
  run -0 on_host install_groups build
  run -0 on_host rpm -qa
  assert_has "$output" gcc-c++ kmod-devel tomlplusplus-devel epel-release
  grep -qx enabled=0 root/etc/yum.repos.d/host.repo
  KFEAT_NO_INSTALL=1 run -0 on_host install_groups build
  [ -z "$output" ]
}

@test "EPEL is not added where the host's repositories will do" {
  host 10
  run -0 on_host install_missing cmake make
  run -1 on_host rpm -q epel-release
}

@test "RHEL's own name for CRB is found, as is an EPEL that is disabled" {
  host 10
  { repository appstream 1; repository epel 0; repository crb 0; } |
    sed 's/^\[crb\]/[codeready-builder-for-rhel-10-x86_64-rpms]/' >root/etc/yum.repos.d/host.repo
  run -0 on_host install_groups build
  on_host rpm -q kmod-devel fmt-devel
}

@test "a package that no repository has is named, with the way round it" {
  host 10
  repository appstream 1 >root/etc/yum.repos.d/host.repo
  run -2 on_host install_groups build
  assert_has "$output" 'no package epel-release' 'No match for argument: fmt-devel' scripts/el8-tarball
}

@test "RHEL 8 is sent to the tarball, whose own packages it can install" {
  host 8
  sed -i 's/^\[crb\]/[powertools]/' root/etc/yum.repos.d/host.repo
  run -2 on_host install_groups build
  assert_has "$output" 'too old' scripts/el8-tarball
  run -0 on_host install_groups tarball
  on_host rpm -q kmod-devel
}

@test "scripts/package refuses to make a .deb where there is no dpkg" {
  host 9
  run -2 on_host "$ROOT/scripts/package" deb
  assert_has "$output" 'make it on Debian'
}
