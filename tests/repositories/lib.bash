# Small signed repositories of the tiny kernel, served over HTTP, and the tests that apt and dnf must
# both pass. A file that loads this defines MANAGER, make_repository, index and sources.
# shellcheck disable=SC2034,SC2154  # variables are for the tests; bats sets stderr

load ../cli/lib/common
load ../cli/lib/matrix
load ../cli/lib/ofed
load ../cli/lib/tiny

ARCH_NAME=$(uname -m)

# make_rpm NAME RELEASE [TAG...]: puts a signed package in www, with what lies in ./root.
make_rpm() {
  mkdir -p root/usr
  printf '%s\n' "Name: $1" 'Version: 5.14.0' "Release: $2" 'Summary: test' 'License: GPL-2.0' 'AutoReqProv: no' \
    "${@:3}" '%description' '%install' "cp -a $PWD/root/usr %{buildroot}" '%files' /usr >spec
  HOME=$PWD rpmbuild -bb --quiet -D "_topdir $PWD/top" -D "_tmppath $PWD" -D "_rpmdir $PWD/www" \
    -D "_rpmfilename $1-5.14.0-$2.$ARCH_NAME.rpm" -D '__spec_install_post %{nil}' -D '_build_id_links none' spec
  rm -r root
  sign good "www/$1-5.14.0-$2.$ARCH_NAME.rpm"
}

sign() {
  HOME=$PWD rpmsign --addsign -D "_gpg_name $1@example.org" -D "__gpg $(command -v gpg)" "$2" >/dev/null 2>&1 3>&-
}

# make_deb NAME VERSION DEPENDS [FOLDER]: puts a package in www, with the folder in its usr/src.
make_deb() {
  mkdir -p deb/{DEBIAN,usr/src}
  [ -z "${4:-}" ] || mv "$4" deb/usr/src
  printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: kfeat' ${3:+"Depends: $3"} \
    'Description: test' >deb/DEBIAN/control
  dpkg-deb -Zgzip --build deb www >/dev/null
  rm -r deb
}

# Makes the keys "good" and "other", and the repository that each test gets a copy of.
setup_file() {
  local key
  # gpg's socket needs a short path.
  GNUPGHOME=$(mktemp -d /tmp/kfeat-keys.XXXXXX)
  export GNUPGHOME
  cd "$BATS_FILE_TMPDIR" || return
  for key in good other; do
    gpg -q --batch --passphrase '' --quick-generate-key "$key@example.org" rsa2048 sign never 3>&-
    gpg --armor --export "$key@example.org" >"$key.asc"
  done
  mkdir www
  make_repository
}

teardown_file() {
  gpgconf --kill all
  rm -rf "$GNUPGHOME"
}

setup() {
  common_setup
  export KFEAT_CACHE_DIR=$PWD/cache no_proxy=127.0.0.1
  cp -a "$BATS_FILE_TMPDIR"/{www,good.asc,other.asc} .
  touch www/requests
  (cd www && exec python3 "$BATS_TEST_DIRNAME/server.py") 3>&- &
  SERVER=$!
  wait_until test -f www/port
  URL=http://127.0.0.1:$(<www/port)
  mkdir repos
  sources
  printf '%s\n' '[HAVE_STRLCPY]' 'includes = ["linux/string.h"]' 'function = "strlcpy"' >pack.toml
  printf '%s\n' "linux = '$MANAGER:$ERRATA'" 'repos = "repos"' 'probes = ["./pack.toml"]' >m.toml
}

teardown() {
  kill "$SERVER" 2>/dev/null || true
}

wait_until() {
  for _ in {1..1200}; do
    "$@" && return
    sleep 0.05
  done
  return 1
}

# downloads: the packages that the server has been asked for, one a line.
downloads() {
  grep -E '\.(deb|rpm)$' www/requests || true
}

# ask STATUS PATTERN [ARGUMENT...]: runs configure on that name.
ask() {
  kfeat "$1" configure --repos repos --probes ./pack.toml --with-linux "$MANAGER:$2" "${@:3}"
}

check_matrix_and_rerun() {
  kfeat 0 matrix m.toml -o out
  [ "$(cells out)" = "$(printf '%s=ok\n' "${RELEASES[@]}" | xargs)" ]
  [ "$(jq -r '[.cells[].report.results.HAVE_STRLCPY.answer] | join(" ")' out/matrix.json)" = 'yes no no no no' ]
  assert_has "$stderr" 'downloading 1 of'
  assert_lacks "$(downloads)" image core
  local first
  first=$(downloads)
  kfeat 0 matrix m.toml -o again
  [ "$(downloads)" = "$first" ]
  assert_same_reports out again
}

check_unprivileged() {
  local home
  home=$(mktemp -d /tmp/kfeat-user.XXXXXX)
  cp -r "$KFEAT" m.toml pack.toml good.asc "$home"
  (cd "$home" && mkdir repos && sources)
  if [ "$(id -u)" -eq 0 ]; then
    chown -R nobody "$home"
    RUN_UNDER=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  fi
  KFEAT=$home/kfeat HOME=$home KFEAT_ROOT=$home KFEAT_CACHE_DIR=$home/cache TMPDIR=/tmp \
    kfeat 0 matrix "$home/m.toml" -o "$home/out"
  [ "$(jq '.cells | length' "$home/out/matrix.json")" -eq 5 ]
  rm -rf "$home"
}

check_host_untouched() {
  local places=(/var/lib/apt /var/cache/apt /var/lib/dnf /var/cache/dnf /var/lib/rpm /var/log/dnf*.log)
  mkdir home
  RUN_UNDER=(strace -f -qq -o trace -e 'trace=%file')
  HOME=$PWD/home ask 0 "$ERRATA"
  grep -E 'O_WRONLY|O_RDWR|mkdir|unlink|rename' trace >writes
  grep -q "$KFEAT_CACHE_DIR/repositories" writes
  run ! grep -F -f <(printf '"%s\n' "${places[@]}") writes
  [ -z "$(ls -A home)" ]
}

check_bisect() {
  kfeat 0 history --repos repos --probes ./pack.toml --name HAVE_STRLCPY --bisect "$MANAGER:$ERRATA"
  assert_has "$output" "yes -> no in ${RELEASES[1]}" 'asked 4 of 5'
  assert_has "$(downloads)" "${FILES[0]}" "${FILES[4]}"
  assert_lacks "$(downloads)" "${FILES[3]}"
}

check_unreachable() {
  kfeat 0 matrix m.toml -o out
  kill "$SERVER"
  wait "$SERVER" || true
  kfeat 3 matrix m.toml -o out
  assert_has "$stderr" "$MANAGER cannot read its repositories" 127.0.0.1
  [ ! -e out/matrix.json ]
}

check_missing_file() {
  rm "www/${FILES[1]}"
  kfeat 3 matrix m.toml -o out
  assert_has "$stderr" "$MANAGER cannot download" "${HANDLES[1]}" 404
  [ ! -e out/matrix.json ]
}

check_cut_download() {
  touch "www/${FILES[4]}.cut"
  ask 3 "$ERRATA"
  assert_has "$stderr" "$MANAGER cannot download" "${HANDLES[4]}"
  [ ! -e "$KFEAT_CACHE_DIR/packages" ]
  rm "www/${FILES[4]}.cut"
  ask 0 "$ERRATA"
  assert_answers HAVE_STRLCPY=no
}

check_kill_and_concurrent_runs() {
  local command=("$KFEAT" configure --repos repos --probes ./pack.toml --with-linux "$MANAGER:$ERRATA") runs=() i
  touch "www/${FILES[4]}.hold"
  "${command[@]}" -o killed 3>&- &
  i=$!
  wait_until grep -qF "${FILES[4]}" www/requests
  kill -KILL "$i"
  rm "www/${FILES[4]}.hold"
  : >www/requests
  for i in 1 2 3; do
    "${command[@]}" -o "run$i" 3>&- &
    runs+=($!)
  done
  for i in "${runs[@]}"; do wait "$i"; done
  [ "$(answers run3/kfeat.json)" = HAVE_STRLCPY=no ]
  [ "$(grep -cF "${FILES[4]}" www/requests)" -eq 1 ]
}

check_damaged_cache() {
  ask 0 "$ERRATA"
  find "$KFEAT_CACHE_DIR/downloads" \( -name '*.deb' -o -name '*.rpm' \) -exec truncate -s 100 {} +
  ask 0 "$ERRATA"
  [ "$(grep -cF "${FILES[4]}" www/requests)" -eq 2 ]
}

check_password_stays_private() {
  sed -i 's|http://|&me:s3cret@|' repos/*
  kfeat 0 matrix m.toml -o out
  run -1 grep -r s3cret "$KFEAT_CACHE_DIR" out
  rm -r "$KFEAT_CACHE_DIR" "www/${FILES[4]}"
  ask 3 "$ERRATA"
  assert_has "$stderr" 404
  assert_lacks "$stderr" s3cret
  kill "$SERVER"
  wait "$SERVER" || true
  ask 3 "$ERRATA"
  assert_has "$stderr" "$URL"
  assert_lacks "$stderr" s3cret
}

check_saved_on_windows() {
  local file
  for file in repos/*; do
    printf '\xef\xbb\xbf' | cat - "$file" | sed 's/$/\r/' >"repos/my mirror (2).${file##*.}"
    rm "$file"
  done
  ask 0 "$ERRATA"
  assert_answers HAVE_STRLCPY=no
}
