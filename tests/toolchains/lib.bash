# Shared by the tests of misleading headers. Load lib/common first.

load ../cli/lib/tiny

setup() {
  common_setup
  COMPILERS=(gcc clang-16)
}

# given HEADER PROBE...: the text of a.h, and the lines of a pack that includes it.
given() {
  echo "$1" >a.h
  printf '%s\n' 'space = "user"' 'cflags = "-I."' 'includes = "a.h"' "${@:2}" >pack.toml
}

# script_agrees COMPILER NAME=ANSWER...: the exported script, which asks no user space, is given the
# same pack for the tiny kernel.
script_agrees() {
  local expected
  sed "/^space/d; s|-I\.|-I$PWD|" pack.toml >kernel.toml
  kfeat 0 export --probes ./kernel.toml -o .
  KFEAT=no sh kfeat-configure --with-linux "$KOLD" CC="$1" -o script >listing
  for expected in "${@:2}"; do grep -qE "^checking ${expected%=*} \.+ ${expected#*=}\$" listing || { cat listing; return 1; }; done
}

# expect NAME=ANSWER...: NOT_FOR_SCRIPT is set for a pack that needs libc, or that the script refuses.
expect() {
  local compiler way
  for compiler in "${COMPILERS[@]}"; do
    for way in --engine=kbuild --jobs=1 --jobs=4; do
      echo "$compiler $way"
      kfeat 0 configure --probes pack.toml --no-cache "$way" CC="$compiler"
      assert_answers "$@"
    done
    [ -n "${NOT_FOR_SCRIPT:-}" ] || script_agrees "$compiler" "$@"
  done
}

# five CODE: enough probes for a precompiled header.
five() {
  local n
  for n in {1..5}; do echo "P$n.code = '$1 /* $n */'"; done
}
