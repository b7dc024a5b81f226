#!/usr/bin/env bats
# The command line, kfeat.toml, and what a person sees.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

setup() {
  common_setup
  small_pack
}

# Runs configure on a pseudo-terminal, and sets $output.
on_terminal() {
  TERM=xterm run -0 script -qec "$(printf '%q ' "$KFEAT" configure --with-linux "$KOLD" "$@")" \
    /dev/null </dev/null
}

@test "--help gives examples and --version a version" {
  kfeat 0 --help
  assert_has "$output" configure list Examples: 'Exit status'
  kfeat 0 configure --help
  assert_has "$output" --with-linux --with-o2ib --probes Examples:
  kfeat 0 --version
  [[ $output =~ ^kfeat\ [0-9]+\.[0-9]+ ]]
}

@test "bad usage is exit 2, and names the nearest known word" {
  kfeat 2
  kfeat 2 configur
  assert_has "$stderr" "'configur'" configure
  kfeat 2 configure --with-linus x
  assert_has "$stderr" --with-linux
  configure 2 --engine slow
  configure 2 -j 0
  configure 2 --prefix 9
  configure 2 --template no-colon
  configure 2 stray-word
  [ ! -e kfeat.json ]
}

@test "it prints the target, one aligned line a probe and a summary, without escapes in a pipe" {
  configure 0 --probes small.toml
  assert_has "$output" "$ROLD" 'RDMA stack' '3 probes: 2 yes, 1 no, 0 skipped' \
    'checking HAVE_LIST ...... yes' \
    'checking HAVE_NOTHING ... no' \
    'checking LIST_SIZE ...... 16'
  assert_lacks "$output$stderr" $'\e' $'\r'
}

@test "--json prints the report and nothing else" {
  configure 0 --probes small.toml --json
  [ "$output" = "$(<kfeat.json)" ]
}

@test "--json prints no report when the outputs cannot be written" {
  touch out
  configure 2 --probes small.toml --json -o out
  [ -z "$output" ]
}

@test "--quiet prints nothing" {
  configure 0 --probes small.toml --quiet
  [ -z "$output$stderr" ]
  assert_answers HAVE_LIST=yes
}

@test "--verbose gives the commands, and the reason for a no" {
  echo 'WRONG.code = "return only_in_verbose;"' >wrong.toml
  configure 0 --probes wrong.toml --verbose
  assert_has "$output" 'it does not compile' only_in_verbose
  assert_has "$stderr" '+ ' -D__KERNEL__
}

@test "a terminal gets a progress line and colour" {
  echo 'FRESH.value = "20 + 22"' >fresh.toml
  on_terminal --probes fresh.toml
  assert_has "$output" $'\r\e[Kprobing' $'\e[32m42'
}

@test "NO_COLOR turns the colour off" {
  NO_COLOR=1 on_terminal --probes small.toml
  assert_has "$output" 'HAVE_LIST ...... yes'
  [[ ! $output =~ $'\e'\[[0-9]+m ]]
}

@test "list gives each probe's question, as text or JSON" {
  kfeat 0 list
  assert_has "$output" HAVE_O2IB 'does rdma_create_id() take 4 arguments?'
  kfeat 0 list --probes small.toml --json
  jq -e '.probes | length == 3 and .HAVE_LIST.doc == "Linked lists"' <<<"$output"
}

@test "kfeat.toml gives defaults, and the command line beats them" {
  cat >kfeat.toml <<END
with-linux = "$KNEW"
probes = ["small.toml"]
prefix = "FILE_"
output = "out"
END
  kfeat 0 configure
  assert_has "$(<out/kfeat_config.h)" "$RNEW" '#define FILE_HAVE_LIST 1'
  echo 'OTHER.kconfig = "MODULES"' >other.toml
  configure 0 --prefix LINE_ --probes other.toml
  assert_has "$(<out/kfeat_config.h)" "$ROLD" '#define LINE_OTHER 1'
  assert_lacks "$(<out/kfeat_config.h)" HAVE_LIST
}

@test "kfeat.toml's make table reaches Kbuild" {
  echo 'make = { KCFLAGS = "-DFROM_THE_FILE=7" }' >kfeat.toml
  echo 'SEEN.value = "FROM_THE_FILE"' >seen.toml
  configure 0 --probes seen.toml
  assert_answers SEEN=7
}

@test "a mistake in kfeat.toml is exit 2 with its line" {
  printf 'prefix = "A_"\nprobe = ["o2ib"]\n' >kfeat.toml
  configure 2
  assert_has "$stderr" kfeat.toml:2 probes
}
