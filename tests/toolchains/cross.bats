#!/usr/bin/env bats
# Debian's real arm64 headers, on this machine's cross compiler.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/packages

setup_file() {
  export ARM64=$BATS_FILE_TMPDIR/usr/src/linux-headers-${R61%-amd64}-arm64
  dpkg-deb -x "$(debian_package "${ARM64##*/}" arm64)" "$BATS_FILE_TMPDIR"
  ln -sfn "$(realpath "$K61/scripts")" "$ARM64/scripts"
  ln -sfn "$(realpath "$K61/tools")" "$ARM64/tools"
}

@test "a cross build gives arm64's answers with both engines, and its module builds" {
  cat >pack.toml <<'EOF'
requires = "HAVE_O2IB"
[CHAR_VALUE]
value = "(char)-1"
[IS_ARM64]
constant = "__aarch64__"
[REJECT_ARITY]
arity = "rdma_reject"
includes = "rdma/rdma_cm.h"
[LINKS]
code = "return rdma_listen(NULL, 0);"
includes = "rdma/rdma_cm.h"
link = true
EOF
  for engine in fast kbuild; do
    CROSS_COMPILE=aarch64-linux-gnu- kfeat 0 configure --with-linux "$ARM64" --probes ./pack.toml --engine "$engine"
    assert_answers CHAR_VALUE=255 IS_ARM64=yes REJECT_ARITY=4 LINKS=yes
  done
  printf '#include <linux/module.h>\n#include "kfeat_config.h"\nint arity = REJECT_ARITY;\nMODULE_LICENSE("GPL");\n' >m.c
  echo 'obj-m := m.o' >Kbuild
  make -s -C "$ARM64" M="$PWD" CROSS_COMPILE=aarch64-linux-gnu- modules
  assert_has "$(readelf -h m.ko)" AArch64
}

@test "the host's compiler on an arm64 kernel is broken, and the advice is to cross-compile" {
  kfeat 3 configure --with-linux "$ARM64"
  assert_has "$stderr" "the kernel is for arm64" CROSS_COMPILE=aarch64-linux-gnu-
}
