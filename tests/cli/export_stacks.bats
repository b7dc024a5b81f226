#!/usr/bin/env bats
# The exported script chooses the RDMA stack that kfeat chooses, or asks for --with-o2ib.
# shellcheck disable=SC2016,SC2154  # ${CWD} is the OFED's own; bats sets stderr

load lib/common
load lib/tiny
load lib/export
load lib/ofed

setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  SRC=$KFEAT_ROOT/usr/src
  MODULES=$KFEAT_ROOT/lib/modules
  echo 'SMP.kconfig = "SMP"' >pack.toml
  export_packs ./pack.toml
}

# light_ofed DIR RELEASE: only the choice is tested here, so its headers have just what the gate asks.
light_ofed() {
  mkdir -p "$1"/{compat,include/rdma}
  touch "$1"/{compat/config.h,include/rdma/ib_{cm,verbs}.h}
  echo 'struct rdma_cm_id { int a; }; struct ib_cm_id { int a; }; struct ib_device { int a; };
    void rdma_destroy_id(struct rdma_cm_id *id);' >"$1/include/rdma/rdma_cm.h"
  echo "KVERSION=$2" >"$1/configure.mk.kernel"
  printf '0x0fed0001\trdma_destroy_id\t/build/rdma_cm\tEXPORT_SYMBOL\t\n' >"$1/Module.symvers"
}

@test "the OFED for the target wins over a default for another kernel, even where DOCA recorded the wrong one" {
  light_ofed "$SRC/ofa_kernel/default" 5.14.0-1.el9.x86_64
  assert_same_outputs --with-linux "$KOLD"
  assert_stack kernel
  assert_has "$stderr" 'default: it was built for kernel 5.14.0-1.el9.x86_64'
  assert_same_failure 2 --with-linux "$KOLD" --with-o2ib "$SRC/ofa_kernel/default"

  local ofed=$SRC/ofa_kernel-dkms/x86_64/$ROLD
  light_ofed "$SRC/ofa_kernel-dkms/ppc64le/$ROLD" "$ROLD"
  light_ofed "$ofed" 5.14.0-1.el9.x86_64
  echo 'BACKPORT_INCLUDES="-I${CWD}/backport"' >"$ofed/config.mk"
  mkdir "$ofed/debian"
  echo 'mlnx-ofed-kernel (24.10-OFED.24.10.2.1.8.1) unstable' >"$ofed/debian/changelog"
  SCRIPT_SHELL=busybox assert_same_outputs --with-linux "$KOLD"
  assert_stack external "$ofed"
}

@test "an OFED that is damaged or unreadable is exit 3, never the kernel's stack" {
  local ofed=$SRC/ofa_kernel/x86_64/$ROLD place
  light_ofed "$ofed" "$ROLD"
  local unprivileged=()
  [ "$(id -u)" -ne 0 ] || unprivileged=(setpriv '--bounding-set=-dac_override,-dac_read_search')
  for place in "$SRC/ofa_kernel" "$ofed"{,/configure.mk.kernel,/include}; do
    chmod a-rx "$place"
    KFEAT=no run "${unprivileged[@]}" sh kfeat-configure --with-linux "$KOLD"
    chmod a+rx "$place"
    [ "$status" -eq 3 ]
    assert_has "$output" "$place" 'Permission denied' --with-o2ib
  done
  ofed_unexport "$ofed" rdma_destroy_id
  assert_same_failure 3 --with-linux "$KOLD"
  truncate -s -1 "$ofed/configure.mk.kernel"
  assert_same_failure 3 --with-linux "$KOLD"
  assert_has "$stderr" 'configure.mk.kernel is empty or cut short'
}

@test "an OFED for another errata is taken where its modules are linked in, and only if their CRCs agree" {
  local first=${ROLD/-/-0} ofed=$SRC/ofa_kernel/default
  light_ofed "$ofed" "$first"
  mkdir -p "$MODULES/$first/extra" "$MODULES/$ROLD/weak-updates"
  ln -s "../../$first/extra/rdma_cm.ko" "$MODULES/$ROLD/weak-updates"
  # module CRC: it imports kfree, and has only the sections that make it a module.
  module() {
    gcc -c -x c - -o "$MODULES/$first/extra/rdma_cm.ko" <<END
const char info[] __attribute__((section(".modinfo"))) = "name=rdma_cm\0vermagic=$first SMP";
char this_module[8] __attribute__((section(".gnu.linkonce.this_module")));
const struct { long crc; char name[56]; } versions[] __attribute__((section("__versions"))) = {{$1, "kfree"}};
END
  }
  module "$(awk '$2 == "kfree" { print $1 }' "$KOLD/Module.symvers")"
  assert_same_outputs --with-linux "$KOLD"
  assert_stack external "$ofed"
  module 0x1234
  assert_same_failure 3 --with-linux "$KOLD"
  assert_has "$stderr" 'needs kfree with CRC 0x1234'
  rm -r "$ofed"
  assert_same_failure 3 --with-linux "$KOLD"
  assert_has "$stderr" "OFED's headers are not installed" --with-o2ib
}

@test "between OFEDs for two other errata, the script takes the newer, as kfeat does" {
  mkdir -p tree/include/generated
  ln -s "$KOLD"/{.config,.kernelvariables,Makefile,Module.symvers,arch,scripts,tools} tree/
  ln -s "$KOLD/include/config" tree/include
  ln -s "$KOLD"/include/generated/* tree/include/generated
  rm tree/include/generated/utsrelease.h
  echo '#define UTS_RELEASE "5.14.0-570.32.1.el9_6.x86_64"' >tree/include/generated/utsrelease.h
  light_ofed "$SRC/ofa_kernel/one" 5.14.0-570.12.1.el9_6.x86_64
  light_ofed "$SRC/ofa_kernel/two" 5.14.0-570.16.1.el9_6.x86_64
  light_ofed "$SRC/ofa_kernel/other" 5.14.0-503.11.1.el9_5.x86_64
  assert_same_outputs --with-linux ./tree --o2ib-errata
  assert_stack external "$SRC/ofa_kernel/two"
  assert_same_failure 2 --with-linux ./tree --o2ib-errata --with-o2ib "$SRC/ofa_kernel/other"
  assert_same_outputs --with-linux ./tree --o2ib-errata --with-o2ib "$SRC/ofa_kernel/one"
}

@test "with an OFED, the script hides what only the kernel has, and writes kfeat's kfeat.mk" {
  make_ofed of,ed "$KOLD"
  rm of,ed/include/rdma/iba.h
  ofed_unexport of,ed ib_create_cm_id
  ofed_export of,ed ofed_only EXPORT_SYMBOL_GPL OFED
  echo drivers/net/ethernet/mellanox/mlx5/core/mlx5_core.ko >of,ed/modules.order
  printf '%s\n' 'int first;' '#include <linux/module.h>' '#include <rdma/iba.h>' >late.c
  cat >pack.toml <<'END'
HEADER.header = "rdma/iba.h"
LATE.source = "late.c"
IN_BOX.exported = "ib_create_cm_id"
REPLACED.exported = "mlx5_vector2eqn"
THEIRS = { exported = "ofed_only", requires = "HAVE_O2IB" }
HAVE_OFED_LACK.kconfig = "SMP"
END
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$KOLD" --with-o2ib ./of,ed --prefix MY_
  assert_answers HEADER=no LATE=no IN_BOX=no REPLACED=no THEIRS=yes
  assert_same_failure 2 --with-linux "$KOLD" --with-o2ib ./of,ed
  assert_has "$stderr" HAVE_OFED_LACK --prefix
  assert_same_outputs --with-linux "$KOLD" --without-o2ib --no-symvers
  assert_answers HEADER=skipped LATE=skipped IN_BOX=skipped THEIRS=skipped
}
