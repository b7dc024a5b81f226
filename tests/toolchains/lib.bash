# Shared by the tests of misleading headers. Load lib/common first.

setup() {
  common_setup
  COMPILERS=(gcc clang-16)
}

# given HEADER PROBE...: the text of a.h, and the lines of a pack that includes it.
given() {
  echo "$1" >a.h
  printf '%s\n' 'space = "user"' 'cflags = "-I."' 'includes = "a.h"' "${@:2}" >pack.toml
}

# expect NAME=ANSWER...
expect() {
  local compiler way
  for compiler in "${COMPILERS[@]}"; do
    for way in --engine=kbuild --jobs=1 --jobs=4; do
      echo "$compiler $way"
      kfeat 0 configure --probes pack.toml --no-cache "$way" CC="$compiler"
      assert_answers "$@"
    done
  done
}

# five CODE: enough probes for a precompiled header.
five() {
  local n
  for n in {1..5}; do echo "P$n.code = '$1 /* $n */'"; done
}
