#!/usr/bin/env bats
# A compiler that builds modules from behind a wrapper answers probes there too.
# shellcheck disable=SC2016  # the wrappers expand their own text

load ../cli/lib/common
load ../cli/lib/export
load ../cli/lib/ofed
load lib

teardown() {
  [ ! -s distccd.pid ] || kill "$(<distccd.pid)"
}

start_distccd() {
  local port
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  # Started by root, it runs as another user, who must be able to write these.
  touch distccd.log distccd.pid
  chmod a+w distccd.log distccd.pid
  chmod a+x "$BATS_RUN_TMPDIR"
  LC_ALL=C.UTF-8 TMPDIR=/tmp distccd --daemon --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 2 \
    --log-file "$PWD/distccd.log" --log-level info --pid-file "$PWD/distccd.pid" 3>&-
  mkdir distcc
  export DISTCC_HOSTS=127.0.0.1:$port DISTCC_DIR=$PWD/distcc DISTCC_BACKOFF_PERIOD=0
}

remote_compiles() { grep -c 'COMPILE_OK' distccd.log; }

@test "configure, the script and a module's build work through a real distccd" {
  start_distccd
  varied_pack
  local cc before
  cc="CC=$(type -P distcc) gcc-12"
  kfeat 0 configure --with-linux "$K61" --probes ./pack.toml "$cc"
  assert_varied_answers
  before=$(remote_compiles)
  assert_same_outputs --with-linux "$K61" "$cc"
  [ "$(remote_compiles)" -gt "$before" ]
  assert_builds_with_answers
  grep -q 'COMPILE_OK.*yes\.c' distccd.log
}

@test "clang behind distcc, which preprocesses apart, does not blame a snippet for a header's warning" {
  start_distccd
  echo 'static inline char *drops(const char *c) { return c; }' >a.h
  printf '%s\n' 'space = "user"' 'cflags = "-I."' 'includes = "a.h"' 'YES.code = "drops(0);"' \
    'NO.code = "const char *c = 0; char *p = c;"' 'SIZE.value = "sizeof(int)"' >pack.toml
  kfeat 0 configure --probes pack.toml CC='distcc clang-16'
  assert_answers YES=yes NO=no SIZE=4
  remote_compiles
}

# strict_compiler FILTER: ./strict fails if gcc warns, and passes gcc's messages through the filter.
strict_compiler() {
  cat >strict <<END
#!$(type -P bash)
exec 3>&1
said=\$(gcc-12 "\$@" 2>&1 >&3)
status=\$?
[ -z "\$said" ] || printf '%s\n' "\$said" | $1 >&2
[[ \$said == *': warning: '* ]] || exit \$status
echo 'error, forbidden warning' >&2
exit 1
END
  chmod +x strict
}

@test "a wrapper that fails on any warning changes no answer" {
  varied_pack
  strict_compiler cat
  assert_same_outputs --with-linux "$K61" CC="$PWD/strict"
  assert_varied_answers
}

@test "nor does one that stops at the first warning, and so hides what follows" {
  varied_pack
  strict_compiler "sed '/: warning: /q'"
  assert_same_outputs --with-linux "$K61" CC="$PWD/strict"
  assert_varied_answers
}
