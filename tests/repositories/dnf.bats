#!/usr/bin/env bats
# dnf: names, through the real dnf.
# shellcheck disable=SC2034,SC2154  # variables are for lib.bash; bats sets stderr

load lib

MANAGER=dnf
ERRATA=kernel-devel
BUILDS=(570.el9_6 570.9.1.el9_6 570.10.1.el9_6 570.11.1.el9_6 570.12.1.el9_6)
for build in "${BUILDS[@]}"; do
  RELEASES+=("5.14.0-$build.$ARCH_NAME")
  HANDLES+=("kernel-devel-5.14.0-$build.$ARCH_NAME")
  FILES+=("kernel-devel-5.14.0-$build.$ARCH_NAME.rpm")
done

index() { createrepo_c -q --no-database www; }

# tree BUILD VARIANT: the tiny kernel in ./root, with its two halves in usr/src.
tree() {
  tiny_kernel "root/usr/src/$1-objects" "5.14.0-$1.$ARCH_NAME" "$2"
  echo "include /usr/src/$1-common/Makefile" >"root/usr/src/$1-objects/Makefile"
}

make_repository() {
  local build variant=older
  for build in "${BUILDS[@]}"; do
    tree "$build" "$variant"
    variant=newer
    make_rpm kernel-devel "$build" "Provides: kernel-devel-uname-r = 5.14.0-$build.$ARCH_NAME" 'Requires: gcc'
  done
  build=${BUILDS[3]}
  make_rpm kernel-core "$build"
  make_rpm kernel-devel-matched "$build" "Requires: kernel-devel = 5.14.0-$build, kernel-core = 5.14.0-$build"
  index
}

sources() {
  printf '%s\n' '[tiny]' 'name=tiny' "baseurl=$URL" "gpgkey=file://$PWD/${1:-good}.asc" 'gpgcheck=0' \
    'skip_if_unavailable=1' 'retries=1' >repos/tiny.repo
}

@test "dnf: a name gives a cell for each errata, and a second run downloads nothing" {
  check_matrix_and_rerun
  [ "$(cell out "${RELEASES[1]}" '.report.target.packages | tojson')" = '{"kernel-devel":"5.14.0-570.9.1.el9_6"}' ]
}

@test "dnf: a user who is not root gets the same cells" { check_unprivileged; }
@test "dnf: nothing of the host's is written" { check_host_untouched; }
@test "dnf: a bisection downloads only what it visits" { check_bisect; }
@test "dnf: an unreachable repository is exit 3, though it may be skipped and is cached" { check_unreachable; }
@test "dnf: a listed package that the server lacks is exit 3, and no smaller matrix" { check_missing_file; }
@test "dnf: a cut download is refused, and the next run mends it" { check_cut_download; }
@test "dnf: after a kill, three runs at once share one download" { check_kill_and_concurrent_runs; }
@test "dnf: a download that is damaged in the cache is fetched again" { check_damaged_cache; }
@test "dnf: a password in an address reaches no cache, report or error" { check_password_stays_private; }
@test "dnf: a file with a byte-order mark, CRLF and an odd name is read" { check_saved_on_windows; }

@test "dnf: a target is the newest match, and kernel-devel-matched stands for its kernel" {
  printf '%s\n' 'repos = "repos"' 'probes = ["./pack.toml"]' '[[target]]' 'linux = "dnf:kernel-devel"' \
    '[[target]]' 'linux = "dnf:kernel-devel-matched"' '[[target]]' 'linux = "dnf:kernel-devel-5.14.0-570.9.*"' >m.toml
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "${RELEASES[4]}=ok ${RELEASES[3]}=ok ${RELEASES[1]}=ok" ]
  assert_lacks "$(downloads)" core matched
}

@test "dnf: a pattern passes over the image, and two repositories give each kernel once" {
  sed 's/tiny/mirror/' repos/tiny.repo >repos/mirror.repo
  sed -i 's/kernel-devel/kernel*/' m.toml
  kfeat 0 matrix m.toml --list
  [ "$(xargs <<<"$output")" = "${RELEASES[*]}" ]
}

@test "dnf: a flavour brings the source half that it requires" {
  tree 600 older
  mv root/usr/src/600-objects .
  make_rpm kernel-devel 600
  mkdir -p root/usr/src
  mv 600-objects root/usr/src
  make_rpm kernel-default-devel 600 'Requires: kernel-devel = 5.14.0-600'
  index
  ask 0 kernel-default-devel
  assert_answers HAVE_STRLCPY=yes
  [ "$(jq -c '.target.packages' kfeat.json)" = '{"kernel-default-devel":"5.14.0-600","kernel-devel":"5.14.0-600"}' ]
}

@test "dnf: a DKMS package brings the source of its own release, and a missing one is named" {
  load ../cli/lib/ofed_source
  local release
  for release in 1 2; do
    mkdir -p root/usr/src
    ofed_source root/usr/src/small-25.10 25.10
    make_rpm small-source "$release"
    make_rpm small-dkms "$release" 'Requires: small-source = 5.14.0, dkms'
  done
  index
  printf '%s\n' 'repos = "repos"' 'probes = ["./pack.toml"]' '[[target]]' 'linux = "dnf:kernel-devel"' \
    'o2ib = "dnf:small-dkms-5.14.0-1"' >m.toml
  OFED_RUNS=$PWD/runs kfeat 0 matrix m.toml -o out
  [ "$(jq -r '.cells[0].report.target.packages["small-source"]' out/matrix.json)" = 5.14.0-1 ]
  rm www/small-source*
  index
  sed -i 's/dnf:small.*/dnf:small*"/' m.toml
  kfeat 3 matrix m.toml -o out
  assert_has "$stderr" 'small-source = 5.14.0 is refused: no repository has it, and small-dkms-5.14.0-1'
}

@test "dnf: a signed package that is listed as another version is refused" {
  createrepo_c -q --no-database --simple-md-filenames --general-compress-type gz www
  gzip -dc www/repodata/primary.xml.gz | sed 's/rel="570.9.1/rel="570.99.1/' >primary.xml
  modifyrepo_c primary.xml www/repodata
  ask 3 kernel-devel-5.14.0-570.99.1.el9_6
  assert_has "$stderr" "570.99.1.el9_6.$ARCH_NAME is refused: its file holds ${HANDLES[1]}"
  [ ! -e "$KFEAT_CACHE_DIR/packages" ]
}

@test "dnf: a variable that the host lacks is named, and the environment can give it" {
  ln -s . www/9
  # shellcheck disable=SC2016  # dnf expands it
  sed -i 's|^baseurl=.*|&/$releasever|' repos/tiny.repo
  ask 3 "$ERRATA"
  assert_has "$stderr" 'set DNF_VAR_releasever'
  mkdir 'a [b] é'
  TMPDIR="$PWD/a [b] é" DNF_VAR_releasever=9 kfeat 0 matrix m.toml --list --cache-dir 'a [b] é'
}

@test "dnf: a key that cannot be read is named, unless another will do, and a fresh copy of a key is the same key" {
  sources missing
  ask 3 "$ERRATA"
  assert_has "$stderr" "${HANDLES[4]} cannot be checked" "$PWD/missing.asc"
  sed -i "s|^gpgkey=.*|& file://$PWD/good.asc|" repos/tiny.repo
  ask 0 "$ERRATA"
  : >www/requests
  touch -d '+1 minute' good.asc
  ask 0 "$ERRATA"
  [ -z "$(downloads)" ]
}

@test "dnf: no match is exit 2, with the nearest names" {
  ask 2 kernel-devl
  assert_has "$stderr" "no package matches 'dnf:kernel-devl'" 'nearest names: kernel-devel'
  ask 2 kernel-devel-5.14.0-570.13.1.el9_6
  assert_has "$stderr" kernel-devel-5.14.0-570.12.1.el9_6
}

@test "dnf: an unsigned, a foreign and an altered package are each refused by name, despite gpgcheck=0" {
  HOME=$PWD rpmsign --delsign "www/${FILES[0]}"
  sign other "www/${FILES[1]}"
  printf X >>"www/${FILES[2]}"
  index
  kfeat 3 matrix m.toml -o out
  assert_has "$stderr" "${HANDLES[0]} is refused: it is not signed" \
    "${HANDLES[1]} is refused: it is signed by a key that 'tiny' does not name" \
    "${HANDLES[2]} is refused: its signature is wrong"
  [ ! -e "$KFEAT_CACHE_DIR/packages" ]
}

@test "dnf: a cached package is checked again when its repository names other keys, or none" {
  ask 0 "$ERRATA"
  sources other
  ask 3 "$ERRATA"
  assert_has "$stderr" "${HANDLES[4]} is refused"
  sed -i /gpgkey/d repos/tiny.repo
  ask 3 "$ERRATA"
  assert_has "$stderr" "${HANDLES[4]} is refused"
}

@test "dnf: a key from the server and a repository on disk work, and the repository is left whole" {
  cp good.asc www
  sed -i "s|^baseurl=.*|baseurl=file://$PWD/www|; s|^gpgkey=.*|gpgkey=$URL/good.asc|" repos/tiny.repo
  ask 0 "$ERRATA" --no-cache
  assert_answers HAVE_STRLCPY=no
  [ -f "www/${FILES[4]}" ]
}

@test "dnf: a repository that dnf would skip as malformed is exit 2, in any language" {
  echo 'no section' >repos/typo.repo
  LANGUAGE=de ask 2 "$ERRATA"
  assert_has "$stderr" "$PWD/repos/typo.repo"
  printf '%s\n' '[bad id]' "baseurl=$URL" >repos/typo.repo
  ask 2 "$ERRATA"
  assert_has "$stderr" 'bad id'
}

@test "dnf: each shipped set is one that dnf reads, and asks its own server" {
  local folder
  for folder in "$ROOT"/repos/*/; do
    # The test's server stands in as a proxy, which refuses every request.
    https_proxy=$URL kfeat 3 configure --repos "$(basename "$folder")" --with-linux dnf:kernel-devel
    assert_has "$stderr" 501 "$(sed -n "s/^baseurl=//; T; s/\$basearch/$ARCH_NAME/p; q" "$folder"/*.repo)"
  done
}
