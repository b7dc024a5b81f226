#!/usr/bin/env bats
# Changes that a list of the headers read does not show. They are asked in user space, where a
# compile is quick and the cache is the same.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/packs

setup() {
  common_setup
  mkdir -p first inc/sub
  printf '%s\n' 'space = "user"' 'includes = "a.h"' 'LEVEL_IS.value = "LEVEL"' >pack.toml
}

# level N FILE
level() {
  echo "#define LEVEL $1" >"$2"
}

# seen FLAGS COMMAND...: the answer is 1 (or BEFORE), and 2 (or AFTER) once the command has run.
seen() {
  local run=(configure --probes pack.toml --cache-dir cache CFLAGS="$1")
  kfeat 0 "${run[@]}"
  assert_answers "LEVEL_IS=${BEFORE:-1}"
  "${@:2}"
  kfeat 0 "${run[@]}"
  assert_answers "LEVEL_IS=${AFTER:-2}"
}

@test "a system folder that is a link, or is spelt with dots, is watched as it was named" {
  level 1 inc/a.h
  level 2 inc/sub/a.h
  ln -s inc a-long-name
  seen "-isystem $PWD/a-long-name" ln -sfn inc/sub a-long-name
  seen "-Ifirst -isystem $PWD/inc/sub/.." level 2 first/a.h
}

@test "the user's own dependency flags hide no header" {
  local flags
  for flags in '-Iinc -Wp,-MD,own.d' '-isystem inc -MMD -MP' '-Iinc -Xpreprocessor -MD -Xpreprocessor own.d'; do
    level 1 inc/a.h
    seen "$flags" level 2 inc/a.h
  done
}

@test "nor does a precompiled header beside it" {
  remake() { level "$1" inc/a.h && gcc -x c-header inc/a.h; }
  remake 1
  # With no declarative probe, nothing preprocesses the header's text.
  sed -i '$c LEVEL_IS.code = "char one[LEVEL == 1 ? 1 : -1];"' pack.toml
  BEFORE=yes AFTER=no seen -Iinc remake 2
}

@test "a header that is tested for through a macro is seen when it appears" {
  local test
  for test in 'HAS(<later.h>)' '__has_include(NAME)'; do
    printf '%s\n' '#define HAS(x) __has_include(x)' '#define NAME <later.h>' "#if $test" \
      '#define LEVEL 2' '#else' '#define LEVEL 1' '#endif' >inc/a.h
    seen -Iinc touch inc/later.h
    rm inc/later.h
  done
}

@test "a header that shadows a computed #include is seen, and until then the run is warm" {
  echo '#include <sub/b.h>' >inc/a.h
  printf '%s\n' '#define NAME "level.h"' '#include NAME' >inc/sub/b.h
  level 1 inc/level.h
  seen -Iinc level 2 inc/sub/level.h
  kfeat 0 configure --probes pack.toml --cache-dir cache CFLAGS=-Iinc --verbose
  assert_lacks "$stderr" kfeat_probe.c
}

@test "folders for quoted names are watched, and the working directory for a forced include" {
  echo '#include "sub/level.h"' >inc/sub/a.h
  level 1 inc/sub/level.h
  shadow() { mkdir -p "$1/sub" && level 2 "$1/sub/level.h"; }
  seen '-iquote first -Iinc/sub -Iinc' shadow first
  seen '-iquote later -Iinc/sub -Iinc' shadow later
  touch inc/a.h
  seen '-Iinc -include sub/level.h' shadow .
}

@test "a folder that appears during a run leaves no stale entry" {
  touch inc/a.h
  sed -i '$d' pack.toml
  cat >>pack.toml <<'END'
LEVEL_IS.code = "#if __has_include(<new/x.h>)\n#error it is there\n#endif"
LATER = { requires = "LEVEL_IS", code = "int installs_a_package;" }
END
  wrapper cc <<'END'
for source; do :; done
if grep -qs installs_a_package -- "$source"; then mkdir -p inc/new && touch inc/new/x.h; fi
END
  BEFORE=yes AFTER=no CC=$PWD/cc seen -Iinc true
}
