#!/usr/bin/env bats
# Whoever calls kfeat, and from wherever, the answers are the same.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets stderr

load lib/common
load lib/tiny

setup() {
  common_setup
  cat >pack.toml <<'EOF'
[PRESENT]
arity = "schedule"
[ABSENT]
type = "struct module"
member = "no_such_member"
[DROPS_CONST]
code = "const char *c = 0; char *p = c; return *p;"
[ONLY_WARNS]
code = "int unused;"
EOF
  PROBE="$KFEAT configure -q --with-linux $KOLD --probes $PWD/pack.toml -o $PWD"
}

assert_usual() { assert_answers PRESENT=0 ABSENT=no DROPS_CONST=no ONLY_WARNS=yes; }

# A compiler that records, for each probe, how many are being compiled at that moment.
counting_compiler() {
  mkdir running
  cat >counting <<EOF
#!/bin/sh
case "\$*" in *" -MF "*) ;; *) exec gcc-12 "\$@" ;; esac
touch $PWD/running/\$\$
sleep 0.2
ls $PWD/running | wc -l >>$PWD/counts
gcc-12 "\$@"
status=\$?
rm $PWD/running/\$\$
exit \$status
EOF
  chmod +x counting
}

@test "kfeat keeps within make's jobserver, and gives its tokens back" {
  counting_compiler
  printf 'all:\n\t+%s -j 8 CC=%s\n' "$PROBE" "$PWD/counting" >Makefile
  run make -s -j 2
  [ "$status" -eq 0 ]
  assert_lacks "$output" INTERNAL
  assert_usual
  [ "$(sort -n counts | tail -n 1)" -le 2 ]
}

@test "a recipe from which make hides its jobserver runs one compiler at a time" {
  counting_compiler
  printf 'all:\n\t%s CC=%s\n' "$PROBE" "$PWD/counting" >Makefile
  make -s -j 4
  [ "$(sort -n counts | tail -n 1)" -eq 1 ]
}

@test "a locale, CC in the environment, and spaces in TMPDIR and the output folder change nothing" {
  mkdir "a b"
  TMPDIR="$PWD/a b" LANGUAGE=de LC_ALL=de_DE.UTF-8 CC=false GCC_COLORS='error=01;31' \
    kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml --no-cache -o "a b/out"
  cp "a b/out/kfeat.json" .
  assert_usual
}
