#!/usr/bin/env bats
# The kernel's RDMA headers beside an OFED, in what kfeat has and the exported script has not.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed

setup_file() {
  export OFED=$BATS_FILE_TMPDIR/ofed
  make_ofed "$OFED" "$KOLD"
  rm "$OFED/include/rdma/iba.h"
}

configure() { kfeat "$1" configure --with-linux "$KOLD" --with-o2ib "$OFED" --probes ./pack.toml "${@:2}"; }

pack() { cat >pack.toml; }

@test "the kbuild engine does not mix the stacks either" {
  pack <<<'IN_PRELUDE = { prelude = "#include <rdma/iba.h>", code = "" }'
  configure 0 --engine kbuild
  assert_answers IN_PRELUDE=no
}

@test "a header that only the kernel has is absent even if a macro names it" {
  pack <<<'BY_MACRO = { prelude = "#define NAME <rdma/iba.h>\n#include NAME", code = "" }'
  kfeat 0 configure --with-linux "$KOLD" --with-o2ib kernel --probes ./pack.toml
  assert_answers BY_MACRO=yes
  configure 0
  assert_answers BY_MACRO=no
  assert_has "$(reason BY_MACRO)" 'only the kernel' 'the OFED in use does not'
}
