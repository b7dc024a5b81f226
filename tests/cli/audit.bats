#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets stderr; $(...) is for make

load lib/common
load lib/tiny

setup() {
  common_setup
  printf '[HAVE_%s]\nfunction = "%s"\n' STRLCPY strlcpy STRSCPY strscpy KASPRINTF kasprintf >pack.toml
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml -o old
  mkdir src
  cat >src/a.c <<'EOF'
#define HAVE_OWN 1
#if defined(HAVE_STRLCPY) || defined(HAVE_STRSCPY)
#elif HAVE_OWN || defined HAVE_FROM_MAKE || defined(HAVE_ARCH_PICK_MMAP_LAYOUT)
#endif
/* #ifdef HAVE_IN_A_COMMENT */
EOF
  echo 'ccflags-y += -DHAVE_FROM_MAKE' >src/Kbuild
}

@test "a macro that nothing defines is a finding, with its place and the nearest name" {
  printf '%s\n' '' '#ifdef HAVE_STRLCYP' '#endif' >src/b.h
  printf '%s\n' 'obj-$(HAVE_NOTHING) += a.o' >>src/Kbuild
  kfeat 1 audit --source src old/kfeat.json
  assert_has "$output" "src/b.h:2: HAVE_STRLCYP" "did you mean HAVE_STRLCPY?" "src/Kbuild:2: HAVE_NOTHING"
  assert_lacks "$output" HAVE_OWN HAVE_FROM_MAKE HAVE_ARCH HAVE_IN_A_COMMENT
}

@test "unused probes and those with one answer everywhere are listed, and are no finding" {
  kfeat 0 configure --with-linux "$KNEW" --probes ./pack.toml -o new
  kfeat 0 audit --source src old new/kfeat.json --json
  [ "$(jq -c '[.undefined, .unused, (.constant | keys)]' <<<"$output")" = \
    '[[],["HAVE_KASPRINTF"],["HAVE_KASPRINTF","HAVE_STRSCPY"]]' ]
  kfeat 0 audit --source src old new
  assert_has "$output" "HAVE_STRSCPY: always yes"
}

@test "a report's prefix counts" {
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml --prefix EXT_ -o old
  kfeat 1 audit --source src old
  assert_has "$output" "HAVE_STRLCPY is tested, but nothing defines it"
}

@test "a missing report or source is bad input" {
  kfeat 2 audit --source src
  kfeat 2 audit --source src nowhere.json
  kfeat 2 audit --source nowhere old
}

@test "a matrix's folder or matrix.json stands for its cells, unless one has no answers" {
  local report
  printf '%s\n' 'probes = "./pack.toml"' '[[product]]' "linux = ['$KOLD', '$KNEW']" >m.toml
  kfeat 0 matrix m.toml -o run
  cp run/matrix.json alone.json
  for report in run alone.json; do
    kfeat 0 audit --source src "$report"
    assert_has "$output" 'all 2 reports' 'HAVE_STRSCPY: always yes'
    assert_lacks "$output" HAVE_STRLCPY
  done
  jq '.cells[1] += {status: "broken", report: null}' alone.json >broken.json
  kfeat 3 audit --source src broken.json
  assert_has "$stderr" "'$RNEW' has no answers"
}
