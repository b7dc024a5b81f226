#!/usr/bin/env bats
# kfeat diff, with a config header as one side.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/packs

setup() {
  common_setup
  user_pack 'YES.function = "puts"' 'NO.function = "gone"' 'SIZE.value = "16"' \
    'SKIPPED = { function = "puts", requires = "NO" }' \
    'HELPER = { all = "YES", private = true, define = "#define SAY(x) puts(x)" }'
  kfeat 0 configure --probes pack.toml
}

@test "a header is read as the preprocessor reads it, and its other macros are counted" {
  printf '%s\r\n' '#ifndef GUARD' '#define GUARD' '#include <linux/version.h>' '  # define YES /**/' \
    '/* #define NO 1 */' '#if 0' '#define NO 1' '#endif' '#define SKIPPED 1' '#undef SKIPPED' \
    '#define SIZE (0x10UL)' $'#define SAY(x) \\' '  puts (x)' '#define PACKAGE "a"' '#endif' >config.h
  kfeat 0 diff config.h kfeat.json
  assert_has "$output" '0 of 5 probes differ; the header has 2 macros that no probe gives'
  kfeat 0 diff kfeat.json config.h --json
  jq -e '.only_new == ["GUARD", "PACKAGE"] and .new.header == "config.h"' <<<"$output"
}

@test "a macro of the header that looks like a check, and has no probe, is a finding" {
  printf '%s\n' '#define YES 1' '#define SIZE 16' '#define SAY(x) puts(x)' '#define HAVE_LOST 1' \
    '/* #undef HAVE_LOST_NO */' '/* Define to 1 if you have the <stdio.h> header file. */' '#define HAVE_STDIO_H 1' \
    '/* Define to 1 if you have the <linux/iov.h> header' '   file. */' '#define HAVE_LINUX_IOV_H 1' >config.h
  kfeat 1 diff config.h kfeat.json --json
  jq -e '.unprobed == ["HAVE_LINUX_IOV_H", "HAVE_LOST", "HAVE_LOST_NO"]' <<<"$output"
  kfeat 1 diff kfeat.json config.h --ignore 'HAVE_LOST*'
  assert_has "$output" 'have no probe: HAVE_LINUX_IOV_H'
  kfeat 0 diff config.h kfeat.json --ignore 'HAVE_LOST*' --ignore HAVE_LINUX_IOV_H
}

@test "each probe that differs is listed, on the side where the header is" {
  printf '%s\n' '#define NO 1' '#define SIZE 8' '#define SKIPPED 1' '#define SAY(x) 0' >config.h
  kfeat 1 diff config.h kfeat.json
  assert_has "$output" 'YES: no -> yes' 'NO: yes -> no' 'SIZE: 8 -> 16' 'SKIPPED: yes -> skipped' \
    '- #define SAY(x) 0' '+ #define SAY(x) puts(x)' '5 of 5'
  kfeat 1 diff kfeat.json config.h --markdown
  assert_has "$output" '16 -> 8'
}

@test "kfeat's own header agrees with its report, under a prefix too" {
  kfeat 0 configure --probes pack.toml --prefix MY_ -o prefixed
  kfeat 0 diff prefixed/kfeat_config.h prefixed/kfeat.json
  kfeat 1 diff kfeat_config.h prefixed/kfeat.json
  kfeat 1 diff kfeat_config.h prefixed/kfeat_config.h
  assert_has "$output" 'MY_YES: no -> yes'
}

@test "a header that is missing, cut short or no header is exit 2" {
  kfeat 2 diff config.h kfeat.json
  printf '%s\n' '#define YES 1' '#ifdef YES' >config.h
  kfeat 2 diff config.h kfeat.json
  assert_has "$stderr" config.h:2
  cp kfeat.cmake config.h
  kfeat 2 diff config.h kfeat.json
}

@test "a probe that was not asked is not compared with the header, nor is what it would define" {
  jq '.results.YES += {answer: "skipped", not_asked: true}
    | .results.HELPER += {answer: "skipped", not_asked: true}' kfeat.json >unasked.json
  kfeat 0 diff kfeat_config.h unasked.json --json
  jq -e '.not_compared == ["YES", "SAY"] and .compared == 3' <<<"$output"
}

@test "two definitions that differ are shown by their text" {
  printf '%s\n' '#define YES maybe' '#define SIZE 16' '#define SAY(x) 0' >config.h
  kfeat 1 diff config.h kfeat.json
  assert_has "$output" 'YES: "maybe" -> yes' 'SAY: "(x) 0" -> "(x) puts(x)"'
  assert_lacks "$output" 'yes -> yes'
  kfeat 1 diff config.h kfeat.json --json
  jq -e '.compared == 5' <<<"$output"
}

@test "a macro under a condition that only the module's build decides is exit 2, until CC says" {
  for condition in 'ifdef __KERNEL__' 'if LINUX_VERSION_CODE >= 0x50000' \
    'if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 0, 0)'; do
    printf '%s\n' '#define YES 1' '#define SIZE 16' '#define SAY(x) puts(x)' \
      "#$condition" '#define NO 1' '#endif' >config.h
    kfeat 2 diff config.h kfeat.json
    assert_has "$stderr" 'config.h:4: NO depends on' 'CC='
  done
  sed -i '4c #ifdef __KERNEL__' config.h
  CC='cc -U__KERNEL__' kfeat 0 diff config.h kfeat.json
  CC='cc -D__KERNEL__' kfeat 1 diff config.h kfeat.json
  assert_has "$output" 'NO: yes -> no'
  sed -i 's/define NO/define OTHER/' config.h
  kfeat 0 diff config.h kfeat.json
}
