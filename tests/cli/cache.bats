#!/usr/bin/env bats
# The cache never gives an answer that a fresh run would not.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny

setup() {
  common_setup
  mkdir first second
  echo '#define LEVEL 1' >second/drift.h
  cat >pack.toml <<'EOF'
[LEVEL_IS]
value = "LEVEL"
includes = ["drift.h"]
EOF
}

configure() {
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml --cache-dir cache \
    KCFLAGS="-I$PWD/first -I$PWD/second" "$@"
}

@test "an edit that keeps a header's size and time, and a header that shadows it, are both seen" {
  configure
  assert_answers LEVEL_IS=1
  touch -r second/drift.h stamp
  echo '#define LEVEL 2' >second/drift.h
  touch -r stamp second/drift.h
  configure
  assert_answers LEVEL_IS=2
  echo '#define LEVEL 3' >first/drift.h
  configure
  assert_answers LEVEL_IS=3
  rm first/drift.h second/drift.h
  configure
  assert_answers LEVEL_IS=no
}

@test "a header that was only looked for is seen when it appears" {
  printf '#if __has_include(<deep/later.h>)\n#define LEVEL 5\n#else\n#define LEVEL 4\n#endif\n' >second/drift.h
  cat >>pack.toml <<'EOF'
[OWN_HEADER]
prelude = """
#define ANYTHING
#include "beside.h"
"""
code = "return BESIDE;"
EOF
  configure
  assert_answers LEVEL_IS=4 OWN_HEADER=no
  mkdir first/deep
  touch first/deep/later.h
  echo '#define BESIDE 1' >beside.h
  configure
  assert_answers LEVEL_IS=5 OWN_HEADER=yes
  echo '#define BESIDE (' >beside.h
  configure
  assert_answers OWN_HEADER=no
}

@test "another compiler behind the same name is seen, in the wrapper or behind it" {
  echo '#define LEVEL (__GNUC__ + EXTRA)' >second/drift.h
  printf '#!/bin/sh\nexec %s/behind -DEXTRA=0 "$@"\n' "$PWD" >wrapper
  printf '#!/bin/sh\nexec gcc-12 "$@"\n' >behind
  chmod +x wrapper behind
  configure CC="$PWD/wrapper"
  assert_answers LEVEL_IS=12
  sed -i s/EXTRA=0/EXTRA=1/ wrapper
  configure CC="$PWD/wrapper"
  assert_answers LEVEL_IS=13
  cat >behind <<'EOF'
#!/bin/sh
case "$*" in *--version) echo "gcc (other) 12.9"; exit ;; esac
exec gcc-12 "$@" -UEXTRA -DEXTRA=2
EOF
  configure CC="$PWD/wrapper"
  assert_answers LEVEL_IS=14
}

@test "a fault is not cached, although nothing that the cache watches has changed" {
  cat >cc <<EOF
#!/bin/sh
for source; do :; done
if [ -e "$PWD/armed" ] && grep -qs drift.h -- "\$source"; then
  echo 'drift.h:1:1: error: a bad block on the disk' >&2
  exit 1
fi
exec gcc-12 "\$@"
EOF
  chmod +x cc
  touch armed
  kfeat 3 configure --with-linux "$KOLD" --probes ./pack.toml --cache-dir cache CC="$PWD/cc" \
    KCFLAGS="-I$PWD/first -I$PWD/second"
  assert_has "$stderr" 'a bad block'
  rm armed
  configure CC="$PWD/cc"
  assert_answers LEVEL_IS=1
}

@test "eight runs share one cache and one output folder, and a torn cache is only a miss" {
  configure
  echo '#define LEVEL 9' >second/drift.h
  local pids=() pid entry
  for _ in {1..8}; do
    configure &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  assert_answers LEVEL_IS=9
  for entry in cache/entries/*; do truncate -s -9 "$entry"; done
  rm kfeat_config.h
  configure
  grep -qx '#define LEVEL_IS 9' kfeat_config.h
  [ -z "$(find . -name '.kfeat-*')" ]
}

@test "the cache keeps to its size limit by dropping its oldest entries, and nothing else" {
  mkdir -p cache/entries
  truncate -s 1200K cache/entries/{old.kfeat,older.kfeat,notes.txt}
  touch -d '1 day ago' cache/entries/old.kfeat
  touch -d '2 days ago' cache/entries/{older.kfeat,notes.txt}
  configure --cache-size 2
  [ ! -e cache/entries/older.kfeat ]
  [ -e cache/entries/old.kfeat ]
  [ -e cache/entries/notes.txt ]
}

@test "a cache that cannot be written costs a notice, not the answers" {
  touch cache
  configure
  assert_answers LEVEL_IS=1
  assert_has "$stderr" "cannot be written"
}
