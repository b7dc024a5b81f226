#!/usr/bin/env bats
# The files that configure writes, and the Python that renders them.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

setup() {
  common_setup
  small_pack
}

# A python3 in ./bin that cannot import jinja2.
bare_python() {
  mkdir bin
  printf '#!/bin/sh\nexec /usr/bin/python3 -I -S "$@"\n' >bin/python3
  chmod +x bin/python3
}

@test "outputs are rewritten only when their content changes" {
  configure 0 --probes small.toml -o out
  local before
  before=$(snapshot out)
  configure 0 --probes small.toml -o out
  assert_has "$output" 'up to date'
  [ "$(snapshot out)" = "$before" ]

  sed -i 's/Linked lists/Lists/' small.toml
  configure 0 --probes small.toml -o out
  [ "$(snapshot out | grep -vxF "$before" | cut -d ' ' -f 1 | LC_ALL=C sort | xargs)" = \
    'out/kfeat.json out/kfeat_config.h' ]
}

@test "outputs are the same without the cache, and whatever the temporary folder" {
  configure 0 --probes small.toml -o first
  mkdir 'other tmp'
  TMPDIR="$PWD/other tmp" configure 0 --probes small.toml -o second --no-cache -j 1
  diff -r first second
}

@test "the shell, make and CMake read the same answers" {
  configure 0 --probes small.toml
  [ "$(sh -c '. ./kfeat.sh; echo "$HAVE_LIST,$HAVE_NOTHING,$LIST_SIZE"')" = y,,16 ]
  cat >Makefile <<'END'
include kfeat.mk
all: ; @echo $(HAVE_LIST),$(HAVE_NOTHING),$(LIST_SIZE)
END
  [ "$(make -s)" = y,,16 ]
  cat >show.cmake <<'END'
include(./kfeat.cmake)
message("${HAVE_LIST},${HAVE_NOTHING},${LIST_SIZE}")
END
  [ "$(cmake -P show.cmake 2>&1)" = 1,,16 ]
}

@test "two headers with different prefixes meet in one build" {
  configure 0 --probes small.toml --prefix A_ -o a
  configure 0 --probes small.toml --prefix B_ -o b
  run -0 gcc -E -dM -include a/kfeat_config.h b/kfeat_config.h
  assert_has "$output" '#define A_HAVE_LIST 1' '#define B_HAVE_LIST 1' '#define B_LIST_SIZE 16'
  assert_lacks "$output" '#define HAVE_LIST'
}

@test "a doc cannot break out of its comment" {
  cat >doc.toml <<'END'
[ODD]
kconfig = "MODULES"
doc = '''ends */ opens /* a trigraph ??/
#error and a backslash \'''
END
  configure 0 --probes doc.toml
  echo 'int odd = ODD;' | gcc -Wall -Werror -fsyntax-only -include kfeat_config.h -x c -
}

@test "a user's template gets the report, and is rendered again when it changes" {
  echo '{{ target.release }} {{ results.LIST_SIZE.value }}' >mine.j2
  configure 0 --probes small.toml --template mine.j2:sub/mine.txt -o out
  [ "$(<out/sub/mine.txt)" = "$ROLD 16" ]
  echo '{{ results.HAVE_NOTHING.answer }}' >mine.j2
  configure 0 --probes small.toml --template mine.j2:sub/mine.txt -o out
  [ "$(<out/sub/mine.txt)" = no ]
}

@test "a fault in a template is exit 2 with its line, and nothing is written" {
  printf 'fine\n{{ misspelt }}\n' >mine.j2
  configure 2 --probes small.toml --template mine.j2:mine.txt -o out
  assert_has "$stderr" mine.j2:2 misspelt
  [ ! -e out ]
}

@test "a template cannot overwrite itself or the report, however the path is spelt" {
  echo '{{ prefix }}' >mine.j2
  configure 2 --probes small.toml --template mine.j2:./mine.j2
  assert_has "$stderr" 'would be overwritten'
  configure 2 --probes small.toml --template "mine.j2:$PWD/kfeat.json"
  assert_has "$stderr" 'written twice'
}

@test "a Python without jinja2 first on PATH is passed over" {
  bare_python
  PATH=$PWD/bin:$PATH configure 0 --probes small.toml --prefix BARE_
  assert_has "$(<kfeat_config.h)" '#define BARE_HAVE_LIST 1'
}

@test "a missing Python or jinja2 is exit 3, and names the package" {
  bare_python
  KFEAT_PYTHON=$PWD/bin/python3 configure 3 --probes small.toml --prefix UNRENDERED_ -o out
  assert_has "$stderr" 'has no jinja2' python3-jinja2
  KFEAT_PYTHON=$PWD/absent configure 3 --probes small.toml --prefix UNRENDERED_ -o out
  assert_has "$stderr" python3-jinja2 "$PWD/absent"
  [ ! -e out ]
}
