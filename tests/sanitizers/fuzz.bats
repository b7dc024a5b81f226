#!/usr/bin/env bats
# Each fuzzer starts from real files. A round is a fixed number of inputs from a fixed seed;
# KFEAT_FUZZ_RUNS and KFEAT_SEED give longer and other rounds.
# shellcheck disable=SC2154  # bats sets output and status

load ../cli/lib/common

setup() {
  common_setup
  mkdir corpus
}

# fuzz NAME: an input that fails is kept in build/sanitized.
fuzz() {
  local runs=${KFEAT_FUZZ_RUNS:-2000}
  run "$SANITIZED/tests/sanitizers/$1_fuzzer" -runs="$runs" -seed="${KFEAT_SEED:-1}" \
    -max_len=1024 -timeout=60 -verbosity=0 -print_funcs=0 -print_final_stats=1 -reload=0 \
    -artifact_prefix="$SANITIZED/$1-" "$PWD/corpus"
  assert_has "$output" "number_of_executed_units: $runs"
  assert_lacks "$output" SUMMARY:
  [ "$status" -eq 0 ]
}

# in_pieces: standard input, as corpus files of twenty lines.
in_pieces() {
  split -l 20 - corpus/piece-
}

@test "no compiler output hides an error or a fault, or crashes its parser" {
  cat >p.c <<'END'
#include <stddef.h>
#define BAD absent
#line 1 "kfeat-probe-0.c"
void kfeat_check_0(const int *c) { int *p = c; missing(p); (void)BAD; }
#line 1 "kfeat-output-2.c"
int i = &i;
#include <no/such.h>
END
  local compiler
  for compiler in gcc clang-16; do
    run -1 "$compiler" -H -MD -MF corpus/depfile -fdiagnostics-color=always -c p.c
    echo "$output" >"corpus/$compiler"
    run -1 "$compiler" -c -x c - < <(head -n -1 p.c)
    echo "$output" >"corpus/$compiler-plain"
  done
  fuzz diagnostics
}

@test "a .cmd file gives back the words that Kbuild saved" {
  echo 'obj-m := p.o' >Kbuild
  touch p.c
  make -s -C "$K612" M="$PWD" p.o
  head -n 1 .p.o.cmd | sed 's/ -[Wmf][^ ]*//g' >corpus/cmd
  printf '%s\n' "-DA=\$(pound)" "-DB='#\"'" >corpus/words
  fuzz cmd_file
}

@test "a Module.symvers is read or refused, and no symbol is invented" {
  grep -m 60 -E 'infiniband|DMA_BUF' "$K612/Module.symvers" | in_pieces
  fuzz symvers
}

@test "any .config is read, and no option is invented" {
  head -n 100 "$K61/.config" | in_pieces
  fuzz kconfig
}

@test "a damaged cache entry is a miss, and no record crashes its reader" {
  echo 'A.arity = "kfree"' >pack.toml
  kfeat 0 configure --with-linux "$K61" --probes pack.toml --cache-dir cache
  local entry
  for entry in cache/entries/*; do
    tail -z -n +2 "$entry" | head -c 1000 >"corpus/${entry##*/}-inputs"
    tail -z -n 1 "$entry" | head -c 2000 >"corpus/${entry##*/}-value"
  done
  fuzz cache
}

@test "no preprocessed text crashes the summary, the index or the prediction" {
  grep -v '#include' "$CASES/drift/new/demo.h" | gcc -E -dD -undef -nostdinc - >corpus/demo
  sed -n '/^enum rdma_cm_event_type/,+150p' "$K61_COMMON/include/rdma/rdma_cm.h" | in_pieces
  fuzz headers
}

@test "a pack is read, or refused with its file and line" {
  cat "$CASES"/{tricky,traps}.toml | in_pieces
  printf '[CAF\xc3\xa9]\n' >corpus/accent
  printf 'doc = """a\\\n \xc3\xa9"""\n' >corpus/continued
  fuzz pack
}

@test "shell lines, depfiles, Makefiles, an OFED's records and a module's source keep their meaning" {
  head -n 60 "$K61_COMMON/Makefile" | cat - "$CASES/drift/module/module.c" | in_pieces
  printf '%s\n' "cc -DA='\"a b\"' \"-I\\\$x\" a\\ b.c && objtool a.o" >corpus/shell
  printf '%s\n' '#define HAVE_A 1' '#include <a.h>' >corpus/defines
  printf '%s\n' 'static struct a { int b; } c = {1};' 'int main(void) { return c.b; }' >corpus/program
  printf '%s' 'KCFLAGS=-DA=#1 -Ia b' >corpus/assignment
  printf '%s\n' 'export CWD := "/build"' "BACKPORT_INCLUDES=-I\${CWD}/a \\" ' -I/build/b' >corpus/records
  printf '%s\n' '#define HAVE_A 1 /* a */' '/* #undef HAVE_B */' >corpus/config
  echo 'mlnx-ofed-kernel (24.10-OFED.24.10.2.1.8.1-1) unstable' >corpus/changelog
  fuzz text
}

@test "a module's version table is read back in each of its forms, and no symbol is invented" {
  cut -f 2 "$K61/Module.symvers" | head -n 40 | in_pieces
  printf '\x78\x56\x34\x12\0\0\0\0kfree%51s' '' | tr ' ' '\0' >corpus/fixed
  printf '\x10\0\0\0\x78\x56\x34\x12kfree\0\0\0\0\0\0\0' >corpus/variable
  fuzz versions
}

@test "a saved report or matrix is refused by name, or comes back as it was saved" {
  local name
  for name in $(jq -r '.results | keys[]' "$CASES/format-1/kfeat.json"); do
    jq -c --arg name "$name" '{format, target: (.target | {release, make}), results: {A: .results[$name]}}' \
      "$CASES/format-1/kfeat.json" >"corpus/$name"
  done
  jq -c '.cells |= [.[0] | .report = {format: 1, results: {A: {answer: "yes", value: 5}}}]' \
    "$CASES/format-1/matrix.json" >corpus/matrix
  fuzz saved
}

@test "whatever a configure script and its checks hold, the imported pack can be loaded" {
  cat >corpus/script <<'END'
a="${b-c}" kfeat_mark_1; kfeat_mark_2
case $a in x|y) cat <<-EOF ;; *) for i in $(ls `pwd`); do f() { :; }; done ;; esac
	EOF
if kfeat_mark_3; then kfeat_mark_5; if kfeat_mark_4; then kfeat_mark_6; else kfeat_mark_7; fi; fi
test a = b -o -n c && kfeat_mark_1 | (exit 1) >&2
END
  cp "$CASES/import/efa/config/test.c.in" corpus/
  printf '%s\n' '#include <linux/module.h>' '#ifdef A' '#endif' "static int __maybe_unused f(void) {" \
    "'''; \"\\\\\";" 'return 0; }' >corpus/program
  fuzz import
}

@test "a compiler's account of itself, and a matrix file, are read or refused" {
  { gcc -v -E -nostdinc -I. -Igone -x c /dev/null && gcc -### -c -x c /dev/null -o ./kfeat.o; } 2>&1 |
    grep -v 'Configured\|COLLECT\|LIBRARY' >corpus/gcc
  cp "$CASES/format-1/matrix.toml" corpus/stored
  cp "$ROOT/examples/matrix/matrix.toml" corpus/example
  fuzz setup
}
