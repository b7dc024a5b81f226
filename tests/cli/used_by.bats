#!/usr/bin/env bats
# --used-by: which probes a source is taken to use.
# shellcheck disable=SC2016,SC2154  # make expands the variables, and bats sets stderr

load lib/common
load lib/tiny
load lib/export

setup() {
  common_setup
  mkdir source
  cd source || return
}

# probe NAME [KEY...]
probe() { printf '%s\n' "[$1]" 'header = "linux/fs.h"' "${@:2}" >>pack.toml; }

# assert_asks 'NAME...' [ARGUMENT...]
assert_asks() {
  kfeat 0 configure --with-linux "$KERNEL" --probes ./pack.toml --used-by . "${@:2}"
  diff <(jq -r '.results | keys[]' kfeat.json) <(tr ' ' '\n' <<<"$1" | LC_ALL=C sort)
}

@test "only what the source names is asked, with what that needs and the required probes" {
  for name in HAVE_BASE HAVE_MAKE HAVE_M4 HAVE_SHOWN HAVE_COMMENT HAVE_C_TOO HAVE_PROSE; do probe $name; done
  probe HAVE_C 'requires = ["HAVE_BASE"]'
  probe HAVE_MUST 'required = true'
  printf '%s\n' '#ifdef HAVE_C /* HAVE_COMMENT */' '#endif' >a.c
  mkdir sub
  echo 'obj-$(HAVE_MAKE) += a.o' >sub/Kbuild
  echo 'test "x$HAVE_M4" = xy' >configure.ac
  echo HAVE_PROSE >README.md
  echo '{{ results.HAVE_SHOWN.answer }}' >../shown.j2
  assert_asks 'HAVE_BASE HAVE_C HAVE_M4 HAVE_MAKE HAVE_MUST HAVE_SHOWN' --template ../shown.j2:shown
}

@test "kfeat's outputs, their copy in a config header, and the script are not source" {
  probe HAVE_ONE
  probe HAVE_TWO
  echo 'int one = HAVE_ONE;' >a.c
  kfeat 0 configure --with-linux "$KERNEL" --probes ./pack.toml
  kfeat 0 export --probes ./pack.toml -o .
  { echo '#define PACKAGE "a"' && cat kfeat_config.h; } >config.h
  assert_asks HAVE_ONE
}

@test "a macro counts with its prefix, and when its name is put together" {
  for name in HAVE_BARE HAVE_OURS HAVE_CALL_4ARGS HAVE_CALL_5ARGS HAVE_NET_A HAVE_NET_B; do probe $name; done
  printf '%s\n' '#define TAKES(f, n) MY_HAVE_##f##_##n##ARGS' 'int x = TAKES(CALL, 4) + HAVE_BARE;' \
    'int y = MY_HAVE_OURS;' >a.c
  echo 'on = $(MY_HAVE_NET_$(kind))' >Makefile
  assert_asks 'HAVE_CALL_4ARGS HAVE_NET_A HAVE_NET_B HAVE_OURS' --prefix MY_
}

@test "a probe counts if the source uses what its fallback or define provides, even through another" {
  probe HAVE_INNER
  probe HAVE_MACRO 'fallback = "#define macro(x) helper(x)"'
  probe HAVE_HELPER 'fallback = "static inline int helper(int x) { return HAVE_INNER; }"'
  probe HAVE_ENUM 'define = "enum { FIRST, SECOND };"'
  probe HAVE_INCLUDE 'define = "#include <linux/fs.h>"'
  probe HAVE_OTHER 'fallback = "static inline int other(int x) { return macro(x); }"'
  echo 'int f(int x) { return macro(x) + SECOND; }' >a.c
  assert_asks 'HAVE_ENUM HAVE_HELPER HAVE_INCLUDE HAVE_INNER HAVE_MACRO'
}

@test "the script holds what the source uses under any prefix, and --check sees a new use" {
  probe HAVE_ONE
  probe HAVE_TWO
  echo 'int one = MY_HAVE_ONE;' >a.c
  kfeat 0 export --probes ./pack.toml --used-by . -o .
  script 0 --with-linux "$KERNEL" --prefix MY_
  assert_has "$(<kfeat_config.h)" '#define MY_HAVE_ONE 1'
  assert_lacks "$(<kfeat_config.h)" HAVE_TWO
  kfeat 0 export --probes ./pack.toml --used-by . -o . --check
  echo 'int two = MY_HAVE_TWO;' >>a.c
  kfeat 1 export --probes ./pack.toml --used-by . -o . --check
}

@test "a folder that is missing, or that names no probe, is bad input" {
  probe HAVE_ONE
  kfeat 2 export --probes ./pack.toml --used-by nowhere -o .
  assert_has "$stderr" "--used-by: 'nowhere' is not a folder"
  echo 'used-by = "."' >kfeat.toml
  kfeat 2 configure --with-linux "$KERNEL" --probes ./pack.toml --prefix MY_
  assert_has "$stderr" "nothing in . names a probe's macro, such as MY_HAVE_ONE"
}
