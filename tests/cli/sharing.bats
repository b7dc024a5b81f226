#!/usr/bin/env bats
# What the fast engine saves, counted in compiles, and the headers that try to mislead it.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/packs

# compiles ARGS...: how many times a run with a cold cache compiles, past the two canaries.
compiles() {
  configure 0 --no-cache --verbose "$@"
  echo $(($(grep -c ' -c -o .*/kfeat_probe.o ' <<<"$stderr") - 2))
}

@test "with a core to spare, yeses and noes of every kind take one compile each after the gate" {
  cat >pack.toml <<'END'
includes = ["rdma/rdma_cm.h"]
requires = ["HAVE_O2IB"]
MACRO = { function = "rdma_create_id", args = 5 }
ARGS = { function = "rdma_reject", args = 3 }
SAME = { function = "rdma_destroy_id", signature = "void (struct rdma_cm_id *)" }
OTHER = { function = "rdma_destroy_id", signature = "int (struct rdma_cm_id *)" }
MEMBER = { type = "struct rdma_cm_id", member = "route.addr" }
MEMBER_TYPE = { type = "struct rdma_cm_id", member = "port_num", signature = "u8" }
NO_MEMBER = { type = "struct rdma_cm_id", member = "jiffies" }
VARIABLE.function = "jiffies"
NUMBER.value = "IB_QPT_RC"
TEXT.value = "KERN_ERR"
END
  # Of the three, the last two run side by side.
  [ "$(compiles --probes pack.toml -j 2)" -eq 3 ]
  assert_answers MACRO=yes ARGS=no SAME=yes OTHER=no MEMBER=yes MEMBER_TYPE=no NO_MEMBER=no \
    VARIABLE=no NUMBER=2 TEXT=no
}

@test "five free-form probes are compiled on one precompiled header, and four are not" {
  printf '%s\n' 'includes = ["linux/slab.h"]' P{1..4}'.code = "kfree(NULL);"' | awk '{ sub(/;/, "; /* " NR " */") } 1' >pack.toml
  configure 0 --probes pack.toml --no-cache --verbose
  assert_lacks "$stderr" c-header
  echo 'P5.code = "kfree(NULL, 1);"' >>pack.toml
  configure 0 --probes pack.toml --no-cache --verbose
  assert_answers P1=yes P4=yes P5=no
  [ "$(grep -c -- '-x c-header' <<<"$stderr")" -eq 1 ]
  # The five and their control start from it, and none is tried again without it.
  [ "$(grep -c -- '-include [^ ]*/kfeat_probe.h ' <<<"$stderr")" -eq 6 ]
  [ "$(grep -c -- ' -c -o .*/kfeat_probe.o ' <<<"$stderr")" -eq 8 ]
}

@test "headers whose text misleads the prediction change no answer" {
  mkdir include
  cat >include/sly.h <<'END'
#define BITS(n) "not a number"
#define AN_INT __typeof__(({ 1; }))
#define LOOKS_CONSTANT BITS(3)
typedef struct never_defined looks_complete;
typedef int function_type(int a, int b);
function_type looks_like_a_variable;
struct outer { __typeof__(*(struct list_head *)0) inner; unsigned int flag : 1; };
END
  cat >pack.toml <<'END'
includes = ["sly.h"]
CONSTANT.value = "LOOKS_CONSTANT"
COMPLETE.type = "looks_complete"
FUNCTION.arity = "looks_like_a_variable"
MEMBER = { type = "struct outer", member = "inner.next" }
FLAG = { type = "struct outer", member = "flag", signature = "unsigned int" }
INSIDE = { type = "struct outer", member = "flag.x" }
STATEMENT = { function = "looks_like_a_variable", signature = "AN_INT (int, int)" }
END
  local jobs
  for jobs in 1 2; do
    configure 0 --probes pack.toml --no-cache -j "$jobs" KCFLAGS="-I$PWD/include"
    assert_answers CONSTANT=no COMPLETE=no FUNCTION=2 MEMBER=yes FLAG=yes INSIDE=no STATEMENT=yes
  done
}
