#!/usr/bin/env bats
# apt: names, through the real apt.
# shellcheck disable=SC2034,SC2154  # variables are for lib.bash; bats sets stderr

load lib

MANAGER=apt
ERRATA='linux-headers-6.1.0-*-tiny'
NUMBERS=(8 9 10 11 12)
for n in "${NUMBERS[@]}"; do
  RELEASES+=("6.1.0-$n-tiny")
  HANDLES+=("linux-headers-6.1.0-$n-tiny=6.1.$n-1")
  FILES+=("linux-headers-6.1.0-$n-tiny_6.1.$n-1_all.deb")
done

# index [KEY]: writes the lists, signed with that key if one is given.
index() (
  cd www || exit
  rm -f Release InRelease
  apt-ftparchive packages . >Packages
  apt-ftparchive -o "APT::FTPArchive::Release::Origin=${ORIGIN:-tiny}" release . >../Release
  mv ../Release .
  [ -z "${1:-}" ] || gpg -q --clearsign -u "$1@example.org" -o InRelease Release
)

make_repository() {
  local n name variant=older
  for n in "${NUMBERS[@]}"; do
    name=linux-headers-6.1.0-$n
    tiny_kernel "$name-tiny" "6.1.0-$n-tiny" "$variant"
    variant=newer
    [ "$n" != 12 ] || make_ofed ofa_kernel "$PWD/$name-tiny"
    echo "include /usr/src/$name-common/Makefile" >"$name-tiny/Makefile"
    make_deb "$name-common" "6.1.$n-1" '' "$name-common"
    make_deb "linux-image-6.1.0-$n-tiny" "6.1.$n-1" ''
    make_deb "$name-tiny" "6.1.$n-1" "$name-common (= 6.1.$n-1), linux-image-6.1.0-$n-tiny | other, gcc" "$name-tiny"
  done
  make_deb linux-headers-tiny 6.1.11-1 'linux-headers-6.1.0-11-tiny (= 6.1.11-1)'
  make_deb tiny-ofed 24.10-1 '' ofa_kernel
  make_deb tiny-ofed-utils 24.10-1 ''
  index good
}

sources() {
  echo "deb [signed-by=$PWD/good.asc${1:+ $1}] $URL ./" >repos/tiny.list
}

@test "apt: a pattern gives a cell for each errata, without images, and a second run downloads nothing" {
  check_matrix_and_rerun
  [ "$(cell out 6.1.0-9-tiny '.report.target.packages | tojson')" = \
    '{"linux-headers-6.1.0-9-common":"6.1.9-1","linux-headers-6.1.0-9-tiny":"6.1.9-1"}' ]
}

@test "apt: a user who is not root gets the same cells" { check_unprivileged; }
@test "apt: nothing of the host's is written" { check_host_untouched; }
@test "apt: a bisection downloads only what it visits" { check_bisect; }
@test "apt: an unreachable repository is exit 3, though its lists are cached" { check_unreachable; }
@test "apt: a listed package that the server lacks is exit 3, and no smaller matrix" { check_missing_file; }
@test "apt: a cut download is refused, and the next run mends it" { check_cut_download; }
@test "apt: after a kill, three runs at once share one download" { check_kill_and_concurrent_runs; }
@test "apt: a download that is damaged in the cache is fetched again" { check_damaged_cache; }
@test "apt: a password in an address reaches no cache, report or error" { check_password_stays_private; }
@test "apt: a list with a byte-order mark, CRLF and an odd name is read" { check_saved_on_windows; }

@test "apt: where one kernel is wanted it is the newest, and a metapackage stands for its kernel" {
  ask 0 'linux-*-6.1.0-*'
  assert_has "$output" 'kernel      6.1.0-12-tiny' 'package     linux-headers-6.1.0-12-tiny 6.1.12-1'
  ask 0 linux-headers-tiny
  assert_has "$output" 'kernel      6.1.0-11-tiny'
  ask 0 "$ERRATA=6.1.9*"
  assert_has "$output" 'kernel      6.1.0-9-tiny'
  kfeat 1 diff --repos repos --probes ./pack.toml "$KOLD" apt:linux-headers-tiny
  assert_has "$output" HAVE_STRLCPY 6.1.0-11-tiny
}

@test "apt: a pattern that matches everything gives each kernel once, and --list downloads none" {
  printf '%s\n' 'repos = "repos"' '[[product]]' 'linux = ["apt:*", "apt:linux-headers-tiny"]' >m.toml
  kfeat 0 matrix m.toml --list
  [ "$(xargs <<<"$output")" = "${RELEASES[*]}" ]
  [ -z "$(downloads)" ]
}

@test "apt: a new errata is seen by the next run, though the repository has another name by then" {
  kfeat 0 matrix m.toml --list
  make_deb linux-headers-6.1.0-13-tiny 6.1.13-1 ''
  ORIGIN=renamed index good
  touch -d '+1 minute' www/{InRelease,Packages}
  kfeat 0 matrix m.toml --list
  assert_has "$output" 6.1.0-13-tiny
}

@test "apt: a new errata is held to the baseline's newest, which the repository keeps" {
  sed 's/0-\*/0-8/' m.toml >old.toml
  kfeat 0 matrix old.toml -o old
  sed -i 's/0-\*/0-[89]/' m.toml
  kfeat 1 matrix m.toml -o out --baseline old
  [ "$(cell out 6.1.0-9-tiny '.baseline.cell + " " + (.changes | length | tostring)')" = '6.1.0-8-tiny 1' ]
  sed -i 's/0-\[89\]/0-[19]*/' m.toml
  kfeat 0 matrix m.toml -o next --baseline out
  [ "$(cell next 6.1.0-12-tiny .baseline.cell)" = 6.1.0-9-tiny ]
}

@test "apt: a suite with an inline key is read, but not with a misspelt component or beside an unsigned one" {
  mkdir -p www/dists/{one,two}/main/binary-all
  local suite
  for suite in one two; do
    cp www/Packages "www/dists/$suite/main/binary-all"
    apt-ftparchive -o APT::FTPArchive::Release::Components=main release "www/dists/$suite" >Release
    mv Release "www/dists/$suite"
  done
  gpg -q --clearsign -u good@example.org -o www/dists/one/{InRelease,Release}
  rm repos/*
  printf '%s\n' 'Types: deb' "URIs: $URL" 'Suites: one' 'Architectures: all' 'Components: main' 'Signed-By:' \
    "$(sed 's/^$/./; s/^/ /' good.asc)" >repos/tiny.sources
  echo 'APT::Default-Release "elsewhere";' >apt.conf
  APT_CONFIG=$PWD/apt.conf ask 0 "$ERRATA"
  echo "deb [trusted=yes arch=all] $URL two main" >repos/two.list
  ask 3 "$ERRATA"
  assert_has "$stderr" "no valid signature: $URL two/main"
  sed -i 's/^Components: main/& contirb/' repos/tiny.sources
  kfeat 2 matrix m.toml --list
  assert_has "$stderr" "component 'contirb'"
}

@test "apt: history takes its OFED from its own repositories, and a matrix file's kernels from that file's" {
  mkdir -p vendor/www
  mv www/tiny-ofed_* vendor/www
  (cd vendor && index good)
  index good
  echo "deb [signed-by=$PWD/good.asc] file:$PWD/vendor/www ./" >vendor/ofed.list
  printf '%s\n' '[[target]]' 'linux = "apt:linux-headers-6.1.0-12-tiny"' 'repos = "repos"' >m.toml
  kfeat 0 history --probes ./pack.toml --repos vendor --with-o2ib apt:tiny-ofed m.toml
  assert_has "$output" 'asked 1 of 1'
  assert_has "$stderr" tiny-ofed=24.10-1
}

@test "apt: an OFED is named alike, and pairs with the kernel that it was built for" {
  echo 'o2ib = ["kernel", "apt:tiny-ofed*"]' >>m.toml
  kfeat 0 matrix m.toml -o out
  assert_has "$stderr" 'tiny-ofed-utils=24.10-1 is passed over'
  [ "$(jq -r '.cells[] | select(.report.target.packages["tiny-ofed"] == "24.10-1") | .report.target
    | "\(.release) \(.o2ib.stack)"' out/matrix.json)" = '6.1.0-12-tiny external' ]
  kfeat 0 history --probes ./pack.toml --json m.toml
  [ "$(jq '.targets | length' <<<"$output")" -eq 6 ]
}

@test "apt: an OFED's DKMS package is downloaded and built, and the report has its version" {
  load ../cli/lib/ofed_source
  ofed_source small-25.10 25.10
  make_deb small-dkms 25.10-1 dkms small-25.10
  index good
  printf '%s\n' 'repos = "repos"' 'probes = ["./pack.toml"]' '[[target]]' "linux = 'apt:linux-headers-6.1.0-12-tiny'" \
    'o2ib = "apt:small-dkms"' >m.toml
  OFED_RUNS=$PWD/runs kfeat 0 matrix m.toml -o out
  [ "$(<runs)" = 6.1.0-12-tiny ]
  [ "$(jq -r '.cells[0].report.target | .o2ib.version + " " + .packages["small-dkms"]' out/matrix.json)" = \
    '25.10 25.10-1' ]
}

@test "apt: no match is exit 2, with the nearest names" {
  ask 2 'linux-headers-6.1.0-*-tini'
  assert_has "$stderr" "no package matches 'apt:linux-headers-6.1.0-*-tini'" linux-headers-6.1.0-8-tiny
  sed -i 's/6.1.0/6.2.0/' m.toml
  kfeat 2 matrix m.toml
  assert_has "$stderr" 'm.toml:1: no package matches'
}

@test "apt: a companion that no repository has is named" {
  rm www/linux-headers-6.1.0-12-common*
  index good
  ask 3 "$ERRATA"
  assert_has "$stderr" 'linux-headers-6.1.0-12-common=6.1.12-1' 'no repository has it'
}

@test "apt: a package that differs from its signed list is refused by name" {
  printf X | dd of="www/${FILES[4]}" bs=1 seek=200 conv=notrunc status=none
  ask 3 "$ERRATA"
  assert_has "$stderr" "${HANDLES[4]}" 'Hash Sum mismatch'
  [ ! -e "$KFEAT_CACHE_DIR/packages" ]
}

@test "apt: an unsigned or wrongly signed repository is refused, even with trusted=yes" {
  local key
  for key in '' other; do
    index "$key"
    rm -rf "$KFEAT_CACHE_DIR"
    sources
    ask 3 "$ERRATA"
    assert_has "$stderr" "$URL" 'is not signed'
    sources trusted=yes
    ask 3 "$ERRATA"
    assert_has "$stderr" "${HANDLES[4]} is refused: its repository has no valid signature"
  done
  [ -z "$(downloads)" ]
}

@test "apt: a repository that loses its signature is refused, though signed lists are cached" {
  local key
  sources trusted=yes
  for key in '' other; do
    rm -rf "$KFEAT_CACHE_DIR"
    index good
    kfeat 0 matrix m.toml --list
    make_deb linux-headers-6.1.0-13-tiny "6.1.13-1$key" ''
    index "$key"
    touch -d '+1 minute' www/{*Release,Packages}
    ask 3 "$ERRATA"
    assert_has "$stderr" sign
  done
  [ -z "$(downloads)" ]
}

@test "apt: a wrong detached signature is refused with trusted=yes, and a right one is taken" {
  index
  sources trusted=yes
  gpg -q --detach-sign --armor -u other@example.org -o www/Release.gpg www/Release
  ask 3 "$ERRATA"
  assert_has "$stderr" 'no valid signature'
  rm -r www/Release.gpg "$KFEAT_CACHE_DIR"
  gpg -q --detach-sign --armor -u good@example.org -o www/Release.gpg www/Release
  ask 0 "$ERRATA"
}

@test "apt: a malformed list, an empty folder and an unknown set are exit 2" {
  echo 'dep nonsense' >repos/typo.list
  ask 2 "$ERRATA"
  assert_has "$stderr" "$PWD/repos/typo.list"
  rm repos/*
  touch repos/tiny.list.txt
  ask 2 "$ERRATA" --repos host
  assert_has "$stderr" 'has no .repo, .list or .sources file'
  touch repos/tiny.repo
  ask 2 "$ERRATA"
  assert_has "$stderr" 'has no .list or .sources file'
  ask 2 "$ERRATA" --repos almalinux9
  assert_has "$stderr" "did you mean 'almalinux-9'"
}

@test "apt: the host's own sources give Debian's real headers" {
  kfeat 0 configure --probes ./pack.toml --with-linux 'apt:linux-headers-6.1.0-*-cloud-amd64'
  assert_answers HAVE_STRLCPY=yes
  jq -e '.target.packages | keys | length == 3 and any(. == "linux-kbuild-6.1")' kfeat.json
}
