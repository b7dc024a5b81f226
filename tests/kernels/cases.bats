#!/usr/bin/env bats
# The tables of traps, on the fast engine. tests/reference holds the reference engine to the same.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/packs

# check PACK SERIES TREE
check() {
  kfeat 0 configure --with-linux "$3" --probes "$CASES/$1.toml" --cache-dir cache -o cold
  kfeat 0 configure --with-linux "$3" --probes "$CASES/$1.toml" --cache-dir cache
  diff cold/kfeat.json kfeat.json
  assert_table "$CASES/$1.tsv" "$2"
}

@test "the tricky cases are right on 6.1, cold and warm" {
  check tricky 6.1 "$K61"
}

@test "the tricky cases are right on 6.12, cold and warm" {
  check tricky 6.12 "$K612"
}

@test "the traps are right on 6.1, cold and warm" {
  check traps 6.1 "$K61"
}

@test "the traps are right on 6.12, cold and warm" {
  check traps 6.12 "$K612"
}

@test "extreme values are written as literals that keep their value and draw no warning" {
  local name
  for name in U64_MAX S64_MAX S64_MIN INT_MIN UINT_MAX; do
    printf '[MY_%s]\nvalue = "%s"\n' "$name" "$name"
  done >values.toml
  configure 0 --probes values.toml
  cat >use.c <<'END'
#include <stdint.h>
#include "kfeat_config.h"
_Static_assert(MY_U64_MAX == UINT64_MAX && MY_U64_MAX > 0, "");
_Static_assert(MY_S64_MAX == INT64_MAX && MY_S64_MIN == INT64_MIN && MY_S64_MIN < 0, "");
_Static_assert(MY_INT_MIN == INT32_MIN && MY_UINT_MAX == UINT32_MAX, "");
#if MY_U64_MAX <= 0 || MY_S64_MIN >= 0 || MY_INT_MIN >= 0
#error the preprocessor reads them otherwise
#endif
END
  gcc -Wall -Wextra -Wpedantic -Werror -fsyntax-only use.c
  assert_has "$(<kfeat.json)" '"value": 18446744073709551615' '"value": -9223372036854775808'
}

@test "an empty parameter list in a signature means no parameters" {
  cat >empty.toml <<'END'
TAKES_ONE = { function = "module_put", signature = "void ()" }
TAKES_NONE = { function = "dump_stack", signature = "void ( )" }
CALLBACK = { type = "struct callback_head", member = "func", signature = "void (*)()" }
END
  configure 0 --probes empty.toml
  assert_answers TAKES_ONE=no TAKES_NONE=yes CALLBACK=no
}
