#!/usr/bin/env bats
# Random projects, under an older and a newer release of each build tool. KFEAT_SEED is the first
# seed, and KFEAT_RANDOM_PROJECTS is how many projects each release gets.

load ../cli/lib/common
load ../cli/lib/tiny

# agrees_under TOOL VERSION KERNEL
agrees_under() {
  local first=${KFEAT_SEED:-1} seed
  PATH=$ROOT/build/tools/$1-$2/bin:$PATH
  assert_has "$("$1" --version)" " $2"
  for ((seed = first; seed < first + ${KFEAT_RANDOM_PROJECTS:-2}; seed++)); do
    echo "KFEAT_SEED=$seed"
    mkdir "$seed"
    (cd "$seed" && python3 -B "$ROOT/tests/import/difference.py" "$KFEAT" "$3" "$1" "$2/$seed")
  done
}

@test "with Autoconf 2.69, each macro agrees or is listed, and the deletions change none" {
  agrees_under autoconf 2.69 "$KOLD"
}

@test "with Autoconf 2.72, each macro agrees or is listed, and the deletions change none" {
  agrees_under autoconf 2.72 "$KNEW"
}

@test "with CMake 3.22, each macro agrees or is listed, and the deletions change none" {
  agrees_under cmake 3.22 "$KOLD"
}

@test "with CMake 4, each macro agrees or is listed, and the deletions change none" {
  agrees_under cmake 4 "$KNEW"
}
