#!/usr/bin/env bats
# The OFED that will really be loaded: on errata kernels, under DOCA's DKMS, and beside in-box drivers.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/ofed
load lib/either

FIRST=5.14.0-570.12.1.el9_6.x86_64
ERRATA=5.14.0-570.32.1.el9_6.x86_64

# A module named rdma_cm, which imports kfree.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  printf '%s\n' '#include <linux/module.h>' '#include <linux/slab.h>' 'void rdma_destroy_id(void *id);' \
    'void rdma_destroy_id(void *id) { kfree(id); }' 'EXPORT_SYMBOL(rdma_destroy_id);' 'MODULE_LICENSE("GPL");' >rdma_cm.c
  echo 'obj-m := rdma_cm.o' >Kbuild
  make -s -C "$KOLD" M="$PWD" modules
}

# ./tree is the tiny kernel under the errata's name, and the OFED is built for the first kernel.
setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  OFED=$KFEAT_ROOT/usr/src/ofa_kernel/x86_64/$FIRST
  MODULES=$KFEAT_ROOT/lib/modules
  renamed_kernel "$ERRATA"
  other_ofed "$OFED" "$FIRST"
  echo 'SMP.kconfig = "SMP"' >pack.toml
}

configure() { kfeat "$1" configure --with-linux ./tree --probes pack.toml "${@:2}"; }

install_ofed_modules() {
  mkdir -p "$MODULES/$FIRST/extra/mlnx-ofa_kernel"
  cp "$BATS_FILE_TMPDIR/rdma_cm.ko" "$MODULES/$FIRST/extra/mlnx-ofa_kernel"
}

# link_ofed_modules TARGET_FOLDER: as weak-modules does.
link_ofed_modules() {
  mkdir -p "$MODULES/$ERRATA/weak-updates/mlnx-ofa_kernel"
  ln -sf "$1/$FIRST/extra/mlnx-ofa_kernel/rdma_cm.ko" "$MODULES/$ERRATA/weak-updates/mlnx-ofa_kernel"
}

run_depmod() { PATH=$PATH:/usr/sbin depmod -b "$KFEAT_ROOT" "$@" "$ERRATA" 2>/dev/null; }

@test "the OFED that the kernel's modules lead to is the target's, and its headers must be there" {
  install_ofed_modules
  link_ofed_modules "$MODULES"
  run_depmod
  # In an image, the links are absolute and lead into the image.
  link_ofed_modules /lib/modules
  for mode in auto yes "$OFED"; do
    configure 0 --with-o2ib "$mode"
    assert_stack external "$OFED"
  done
  rm "$MODULES/$ERRATA"/modules.*
  configure 0
  assert_stack external "$OFED"
  rm -r "$OFED"
  configure 3
  assert_has "$stderr" "built for $FIRST" 'devel package'
}

@test "links that depmod does not pick leave the kernel its own stack" {
  install_ofed_modules
  link_ofed_modules "$MODULES"
  install -D "$BATS_FILE_TMPDIR/rdma_cm.ko" "$MODULES/$ERRATA/kernel/rdma_cm.ko"
  mkdir depmod.d
  echo 'search built-in weak-updates' >depmod.d/dist.conf
  run_depmod -C "$PWD/depmod.d"
  configure 0
  assert_stack kernel
}

@test "without links another errata's OFED needs --o2ib-errata, which the refusal and the notice name" {
  configure 0
  assert_stack kernel
  assert_has "$stderr" --o2ib-errata
  configure 2 --with-o2ib "$OFED"
  assert_has "$stderr" --o2ib-errata
  configure 0 --o2ib-errata
  assert_stack external "$OFED"
  configure 0 --o2ib-errata --with-o2ib "$OFED"
  echo KVERSION=5.14.0-503.11.1.el9_5.x86_64 >"$OFED/configure.mk.kernel"
  configure 2 --o2ib-errata --with-o2ib "$OFED"
  assert_lacks "$stderr" --o2ib-errata
}

@test "between OFEDs for two other errata, the newer is taken, wherever it lies" {
  local place
  for place in early zealous; do
    other_ofed "$KFEAT_ROOT/usr/src/ofa_kernel/$place" 5.14.0-570.16.1.el9_6.x86_64
    configure 0 --o2ib-errata
    assert_stack external "$KFEAT_ROOT/usr/src/ofa_kernel/$place"
    rm -r "$KFEAT_ROOT/usr/src/ofa_kernel/$place"
  done
}

@test "an OFED whose modules need another CRC than the errata has is refused" {
  install_ofed_modules
  configure 0 --o2ib-errata
  sed -i 's/^0x[0-9a-f]*\tkfree\t/0x00000bad\tkfree\t/' tree/Module.symvers
  configure 3 --o2ib-errata
  assert_has "$stderr" 'rdma_cm.ko needs kfree' 'has 0x00000bad'
  configure 2 --o2ib-errata --with-o2ib "$OFED"
}

@test "under DOCA's DKMS the folder and KSRC_OBJ name the kernel, and KVERSION does not" {
  local doca=$KFEAT_ROOT/usr/src/ofa_kernel-dkms/x86_64
  mkdir -p "$doca"
  mv "$OFED" "$doca/$ERRATA"
  configure 0
  assert_stack external "$doca/$ERRATA"
  mv "$doca/$ERRATA" copied
  printf '%s\n' "KVERSION=$ERRATA" KSRC_OBJ=/lib/modules/6.12.0-55.9.1.el10_0.x86_64/build >copied/configure.mk.kernel
  configure 2 --with-o2ib ./copied
  assert_has "$stderr" 'built for kernel 6.12.0-55.9.1'
}

@test "the kernel's symbols of every module that the OFED replaces are hidden" {
  printf '%s\n' 'MLX5.exported = "mlx5_vector2eqn"' 'MLX4.exported = "mlx4_get_module_info"' >pack.toml
  printf '0x0fed0001\tmlx5_cmd_exec\t/build/drivers/net/mlx5/core/mlx5_core\tEXPORT_SYMBOL\t\n' >>"$OFED/Module.symvers"
  configure 0 --o2ib-errata
  assert_answers MLX5=no MLX4=yes
  assert_has "$(reason MLX5)" "only the kernel's" mlx5_core
  echo drivers/net/ethernet/mellanox/mlx4/mlx4_core.ko >"$OFED/modules.order"
  configure 0 --o2ib-errata
  assert_answers MLX4=no
}
