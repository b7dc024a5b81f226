#!/usr/bin/env bats
# `exported` and `link = true`, against real exports and the real modpost.
# shellcheck disable=SC2016,SC2154  # $(src) is for make; bats sets stderr

load ../cli/lib/common
load ../cli/lib/ofed

# The tests rewrite this OFED's Module.symvers; its headers stay, and so do their cached answers.
setup() {
  common_setup
  OFED=$BATS_FILE_TMPDIR/ofed
  make_ofed "$OFED" "$K61"
}

configure() { kfeat "$1" configure --with-linux "$K61" --with-o2ib "$OFED" --probes ./pack.toml "${@:2}"; }

@test "GPL-only symbols and namespaces are read from the kernel's Module.symvers" {
  cat >pack.toml <<'TOML'
PLAIN = { exported = "kfree", gpl = false }
GPL = { exported = "dma_buf_get" }
GPL_REFUSED = { exported = "dma_buf_get", gpl = false }
PREFIX_OF_ONE = { exported = "kfre" }
TOML
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel --probes ./pack.toml
  assert_answers PLAIN=yes GPL=yes GPL_REFUSED=no PREFIX_OF_ONE=no
  assert_has "$(reason GPL_REFUSED)" 'GPL modules only'
  assert_has "$(cat kfeat_config.h)" 'MODULE_IMPORT_NS(DMA_BUF);'
}

@test "link = true says no to an inline that calls something unexported, as modpost does" {
  ofed_unexport "$OFED" ib_dma_virt_map_sg
  cat >pack.toml <<'TOML'
includes = ["rdma/ib_verbs.h"]
DECLARED = { function = "ib_dma_map_sg" }
[LINKS]
prelude = "struct ib_device *device;"
code = "return ib_dma_map_sg(device, NULL, 1, DMA_TO_DEVICE);"
link = true
TOML
  configure 0
  assert_answers DECLARED=yes LINKS=no
  assert_has "$(reason LINKS)" ib_dma_virt_map_sg

  # The kernel's own export satisfies modpost, with a CRC that the OFED's ib_core will not have.
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := map.o' >Kbuild
  printf '%s\n' '#include <linux/module.h>' '#include <rdma/ib_verbs.h>' 'MODULE_LICENSE("GPL");' \
    'struct ib_device *device;' \
    'int init_module(void) { return ib_dma_map_sg(device, NULL, 1, DMA_TO_DEVICE); }' >map.c
  build_module 0 "$K61" modules
  [ "$(imported_crc map ib_dma_virt_map_sg)" = "$(awk '$2 == "ib_dma_virt_map_sg" { print $1 }' "$K61/Module.symvers")" ]

  ofed_export "$OFED" ib_dma_virt_map_sg
  configure 0
  assert_answers LINKS=yes
}

@test "link = true and modpost agree on unexported, GPL-only and namespaced symbols" {
  cat >"$OFED/include/rdma/inlines.h" <<'C'
int hidden(void), for_gpl(void), spaced(void);
static inline int calls_hidden(void) { return hidden(); }
static inline int calls_gpl(void) { return for_gpl(); }
static inline int calls_spaced(void) { return spaced(); }
static inline int calls_nothing(void) { return 0 ? hidden() : 1; }
C
  ofed_export "$OFED" for_gpl EXPORT_SYMBOL_GPL
  ofed_export "$OFED" spaced EXPORT_SYMBOL MLX
  cat >pack.toml <<'TOML'
includes = ["rdma/inlines.h"]
COMPILES = { code = "return calls_hidden();" }
HIDDEN = { code = "return calls_hidden();", link = true }
GPL = { code = "return calls_gpl();", link = true }
GPL_REFUSED = { code = "return calls_gpl();", link = true, gpl = false }
SPACED = { code = "return calls_spaced();", link = true }
DEAD_CALL = { code = "return calls_nothing();", link = true }
TOML
  configure 0
  assert_answers COMPILES=yes HIDDEN=no GPL=yes GPL_REFUSED=no SPACED=yes DEAD_CALL=yes
  assert_has "$(cat kfeat_config.h)" 'MODULE_IMPORT_NS(MLX);'

  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := hidden.o gpl.o spaced.o nothing.o' >Kbuild
  local name
  for name in hidden gpl spaced nothing; do
    printf '%s\n' '#include <rdma/inlines.h>' "int init_module(void) { return calls_$name(); }" \
      'static const char l[] __attribute__((used, section(".modinfo"))) = "license=Proprietary";' >"$name.c"
  done
  build_module 2 "$K61" modules
  assert_has "$output" "\"hidden\" [$PWD/hidden.ko] undefined" "gpl.ko uses GPL-only symbol 'for_gpl'" \
    'uses symbol spaced from namespace MLX'
  assert_lacks "$output" nothing.ko
}
