#!/usr/bin/env bats
# Random packs. KFEAT_SEED and KFEAT_RANDOM_PROBES give other and longer rounds.

load ../cli/lib/common

# answers_of COUNT ORDER ARGS...: the sorted answers to the seed's first COUNT probes.
answers_of() {
  python3 "$BATS_TEST_DIRNAME/random_pack.py" "$K61_COMMON/include" "${KFEAT_SEED:-1}" "$1" "$2" >pack.toml
  kfeat 0 configure --with-linux "$K61" --probes ./pack.toml "${@:3}"
  answers | sort
}

@test "the fast engine agrees with the reference on a random pack" {
  answers_of "${KFEAT_RANDOM_PROBES:-40}" a --engine kbuild >reference
  answers_of "${KFEAT_RANDOM_PROBES:-40}" b --no-cache >fast
  grep -q '^P.*=yes$' reference
  grep -q '^P.*=no$' reference
  diff reference fast
}

@test "neither the order, nor -j, nor what is cached changes an answer" {
  answers_of 300 a --no-cache -j 1 >cold
  answers_of 150 b --cache-dir cache >/dev/null
  answers_of 300 c --cache-dir cache -j 4 >half-warm
  answers_of 300 d --cache-dir cache >warm
  [ "$(wc -l <cold)" -eq 301 ]
  diff cold half-warm
  diff cold warm
}
