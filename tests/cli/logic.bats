#!/usr/bin/env bats
# How probes depend on each other: requires, all, any, required and fallback.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

# Writes ./logic.toml: standard input, then a probe with each answer.
logic_pack() {
  cat >logic.toml
  cat >>logic.toml <<'END'
[YES]
kconfig = "CONFIG_MODULES"
[NO]
kconfig = "CONFIG_NO_SUCH_OPTION"
[SKIPPED]
kconfig = "CONFIG_MODULES"
requires = ["NO"]
END
}

@test "an unmet requirement skips a probe, and so does the negation of a skipped one" {
  logic_pack <<'END'
MET = { header = "linux/list.h", requires = ["YES", "!NO"] }
UNMET = { header = "linux/list.h", requires = ["!YES"] }
AFTER_SKIPPED = { header = "linux/list.h", requires = ["SKIPPED"] }
AFTER_NEGATION = { header = "linux/list.h", requires = ["!SKIPPED"] }
END
  configure 0 --probes logic.toml
  assert_answers MET=yes UNMET=skipped AFTER_SKIPPED=skipped AFTER_NEGATION=skipped
  assert_has "$(<kfeat_config.h)" '/* SKIPPED skipped: it requires NO'
  assert_lacks "$(<kfeat_config.h)" '#undef SKIPPED'
}

@test "all and any are skipped only where a skipped probe would decide them" {
  logic_pack <<'END'
ALL_YES.all = ["YES", "!NO"]
ALL_NO.all = ["SKIPPED", "NO"]
ALL_OPEN.all = ["YES", "SKIPPED"]
ANY_YES.any = ["SKIPPED", "YES"]
ANY_NO.any = ["NO", "!YES"]
ANY_OPEN.any = ["NO", "!SKIPPED"]
END
  configure 0 --probes logic.toml
  assert_answers ALL_YES=yes ALL_NO=no ALL_OPEN=skipped ANY_YES=yes ANY_NO=no ANY_OPEN=skipped
}

@test "a required probe that says no is exit 1, and nothing is written" {
  logic_pack <<<'NEEDED = { all = ["NO"], required = true }'
  configure 1 --probes logic.toml -o out
  assert_has "$stderr" 'NEEDED is required'
  [ ! -e out ]
}

@test "a skipped probe does not trip required" {
  logic_pack <<<'NEEDED = { all = ["SKIPPED"], required = true }'
  configure 0 --probes logic.toml
  assert_answers NEEDED=skipped
}

@test "the header carries a fallback on a no only" {
  logic_pack <<'END'
A = { all = ["NO"], fallback = "#define after_no 1" }
B = { all = ["YES"], fallback = "#define after_yes 1" }
C = { all = ["SKIPPED"], fallback = "#define after_skipped 1" }
END
  configure 0 --probes logic.toml
  run -0 gcc -E -dM kfeat_config.h
  assert_has "$output" after_no
  assert_lacks "$output" after_yes after_skipped
}

@test "a name that no given pack defines is taken from the built-in packs" {
  echo 'MODERN.all = ["HAVE_RDMA_CREATE_ID_5ARG"]' >mine.toml
  configure 0 --probes mine.toml
  [ "$(answers | xargs)" = 'HAVE_O2IB=yes HAVE_RDMA_CREATE_ID_5ARG=yes MODERN=yes' ]
}

@test "a C file in a pack's folder is a probe" {
  mkdir pack
  echo 'int right;' >pack/GOOD.c
  echo 'int wrong = ;' >pack/BAD.c
  echo 'BOTH.all = ["GOOD", "!BAD"]' >pack/logic.toml
  configure 0 --probes pack/
  assert_answers GOOD=yes BAD=no BOTH=yes
}
