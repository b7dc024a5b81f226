#!/usr/bin/env bats
# The two CI examples. Their kfeat lines and matrix files are run, each job in a checkout of its
# own. A signed repository of tiny kernels stands in for each container's.
# shellcheck disable=SC2034,SC2154  # variables are for lib.bash; bats sets output

load lib
load ../cli/lib/ofed_source

MANAGER=dnf
ERRATA=kernel-devel
EXAMPLES=$ROOT/examples/matrix

# alma MAJOR BUILD...: the kernels of that AlmaLinux, in ./www.
alma() {
  local build
  for build in "${@:2}"; do
    tiny_kernel "root/usr/src/$build-objects" "5.14.0-$build.$ARCH_NAME" "$([ "$1" = 10 ] && echo newer)"
    echo "include /usr/src/$build-common/Makefile" >"root/usr/src/$build-objects/Makefile"
    make_rpm kernel-devel "$build"
  done
  if [ "$1" = 9 ]; then
    # As in DOCA, the DKMS package holds nothing of the source.
    mkdir -p root/usr/src/ofa_kernel-25.10
    ofed_source root/usr/src/ofa_kernel-25.10/source 25.10
    ln -s ofa_kernel-25.10/source root/usr/src/mlnx-ofa_kernel-25.10
    make_rpm mlnx-ofa_kernel-source 1.el9
    make_rpm mlnx-ofa_kernel-dkms 1.el9 'Requires: mlnx-ofa_kernel-source = 5.14.0, dkms >= 3.2'
  fi
  createrepo_c -q --no-database www
  mv www "../www/almalinux-$1"
}

make_repository() {
  local name=linux-headers-6.1.0-9 flavour
  mkdir work
  cd work || return
  alma 8 553.el8_10
  alma 9 570.9.1.el9_6 570.10.1.el9_6
  alma 10 55.el10_0
  mkdir www
  for flavour in amd64 cloud-amd64; do
    tiny_kernel "$name-tiny" "6.1.0-9-$flavour"
    echo "include /usr/src/$name-common/Makefile" >"$name-tiny/Makefile"
    mv "$name-tiny" "$name-$flavour"
    make_deb "$name-$flavour" 6.1.9-1 "$name-common" "$name-$flavour"
  done
  make_deb "$name-common" 6.1.9-1 '' "$name-common"
  (cd www && apt-ftparchive packages . >Packages && apt-ftparchive release . >../Release)
  gpg -q --clearsign -u good@example.org -o www/InRelease Release
  mv www ../www/debian-12
}

# Writes each container's sources, a kfeat that takes them for the host's, and a driver's project.
sources() {
  local name
  mkdir -p bin repos/debian-12 project
  for name in almalinux-{8,9,10}; do
    mkdir "repos/$name"
    printf '%s\n' '[tiny]' 'name=tiny' "baseurl=$URL/$name" "gpgkey=file://$PWD/good.asc" >"repos/$name/tiny.repo"
  done
  echo "deb [signed-by=$PWD/good.asc] $URL/debian-12 ./" >repos/debian-12/tiny.list
  printf '%s\n' '#!/bin/sh' "[ \$1 != matrix ] || set -- \"\$@\" --repos '$PWD/repos/'\$NAME" "exec '$KFEAT' \"\$@\"" >bin/kfeat
  chmod +x bin/kfeat
  tiny_driver project
  cp -r "$EXAMPLES/ci" project
  # The tiny kernel has too few headers for its modules to be verified.
  sed -i '1i no-symvers = true' project/ci/*.toml
  echo 'HAVE_MODULE_MEMORY = { type = "struct module", member = "mem" }' >project/probes.toml
  # shellcheck disable=SC2016  # make expands them
  printf 'all:\n\t%s\n' '$(MAKE) -C $(KDIR) M=$(CURDIR) modules' >project/Makefile
  export OFED_RUNS=$PWD/ofed-runs
}

# query FILE FILTER: jq on that example.
query() {
  /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' <"$EXAMPLES/$1" | jq -r "$2"
}

# kfeat_line FILE COMMAND: the example's one line that runs this command of kfeat.
kfeat_line() { query "$1" ".. | strings | select(startswith(\"kfeat $2 \"))"; }

# job FOLDER LINE: runs the line in a fresh checkout there.
job() {
  mkdir -p "$1"
  cp -r project/. "$1"
  env -C "$1" "PATH=$PWD/bin:$PATH" sh -ec "$2"
}

# distributions FILE NAME...: runs those jobs, and hands their artifacts on without hidden files.
distributions() {
  local name
  mkdir -p merge
  for name in "${@:2}"; do
    NAME=$name KFEAT_CACHE_DIR=$PWD/cache-$name job "$name" "$(kfeat_line "$1" matrix)"
    tar -C "$name" --exclude='.*' -c results | tar -C merge -x
  done
}

@test "the GitHub example gives one page for all distributions, and none if a job has died" {
  local names merge
  mapfile -t names < <(query github-actions.yml '.jobs.distribution.strategy.matrix.include[].name')
  merge=$(kfeat_line github-actions.yml merge)
  distributions github-actions.yml "${names[@]}"
  job merge "$merge"
  [ "$(jq -r '[.cells[] | .name] | sort | .[]' merge/out/matrix.json)" = "$(printf '%s\n' \
    5.14.0-{55.el10_0,553.el8_10}."$ARCH_NAME" 5.14.0-570.{10,9}.1.el9_6."$ARCH_NAME"{,+ofed-25.10} 6.1.0-9-amd64)" ]
  assert_has "$(<merge/out/matrix.md)" '7 of 7 targets passed' HAVE_MODULE_MEMORY
  [ "$(find merge/out/cells -name m.ko | wc -l)" = 7 ]
  rm -r merge/results/almalinux-9
  run -2 job merge "$merge"
  [ ! -e merge/out/matrix.md ]
}

@test "in the GitLab example a driver that does not build fails the merge, and the cache saves the downloads" {
  local names first
  mapfile -t names < <(query gitlab-ci.yml '.distribution.parallel.matrix[].NAME')
  printf '%s\n' '#include <generated/utsrelease.h>' '_Static_assert(sizeof(UTS_RELEASE) > 20, "not for Debian");' >>project/m.c
  distributions gitlab-ci.yml "${names[@]}"
  run -1 job merge "$(kfeat_line gitlab-ci.yml merge)"
  assert_has "$(<"merge/$(query gitlab-ci.yml .merge.artifacts.reports.junit)")" 'tests="7" failures="1"' 'not for Debian'
  first=$(downloads && ofed_runs)
  rm -r almalinux-9
  distributions gitlab-ci.yml almalinux-9
  [ "$(downloads && ofed_runs)" = "$first" ]
}

@test "actionlint accepts the GitHub example" {
  "$ROOT"/build/tools/actionlint-1.7/bin/actionlint "$EXAMPLES/github-actions.yml"
}

@test "the examples' install.sh names packages that Debian has, and unpacks a tarball as a prefix" {
  mkdir -p tarball/kfeat-1-el8-x86_64/bin prefix
  cp "$KFEAT" tarball/*/bin
  tar -C tarball -czf kfeat.tar.gz kfeat-1-el8-x86_64
  local tool
  for tool in tar gzip; do ln -s "$(type -P "$tool")" bin; done
  printf '%s\n' '#!/bin/sh' "[ \$1 = update ] || PATH='$PATH' exec apt-get --simulate \"\$@\"" >bin/apt-get
  chmod +x bin/apt-get
  PATH=$PWD/bin /bin/sh "$EXAMPLES/ci/install.sh" kfeat.tar.gz prefix
  prefix/bin/kfeat --version
}
