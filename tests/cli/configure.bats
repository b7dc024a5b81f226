#!/usr/bin/env bats
# The main job: from real headers to a header that a real module builds with.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/export
load lib/packs

build_module() {
  echo 'obj-m := demo.o' >Kbuild
  cat >demo.c <<'END'
#include <linux/module.h>
#include <rdma/rdma_cm.h>

#include "kfeat_config.h"

static int __init demo_init(void)
{
#ifdef HAVE_RDMA_CREATE_ID_5ARG
	return IS_ERR(rdma_create_id(&init_net, NULL, NULL, RDMA_PS_TCP, IB_QPT_RC));
#else
	return IS_ERR(rdma_create_id(NULL, NULL, RDMA_PS_TCP, IB_QPT_RC));
#endif
}
module_init(demo_init);
MODULE_LICENSE("GPL");
END
  make -C "$1" M="$PWD" "$2"
}

@test "with no arguments it finds the headers and asks the o2ib pack" {
  kfeat 0 configure
  assert_answers HAVE_O2IB=yes HAVE_RDMA_CREATE_ID_4ARG=no HAVE_RDMA_CREATE_ID_5ARG=yes \
    RDMA_CREATE_ID_ARITY=5 HAVE_FMR_POOL_API=no
  assert_has "$(<kfeat_config.h)" '#define HAVE_O2IB 1' '/* #undef HAVE_FMR_POOL_API */' \
    '#define RDMA_CREATE_ID_ARITY 5'
  jq -e '.format == 1 and .target.o2ib.stack == "kernel" and .results.RDMA_CREATE_ID_ARITY.value == 5
    and (.results.HAVE_O2IB | has("value") | not)' kfeat.json
}

@test "a real module builds with the header" {
  configure 0
  run -0 build_module "$K61" modules
  assert_lacks "$output" 'warning:'
  assert_has "$(nm -u demo.ko)" __rdma_create_kernel_id
}

@test "the header stops a build for another kernel" {
  configure 0
  run -2 build_module "$K612" demo.o
  assert_has "$output" "made for kernel $R61, not for $R612"
}

@test "a kernel can be named by its release" {
  small_pack
  kfeat 0 configure --with-linux "$R612" --probes small.toml
  [ "$(jq -r .target.release kfeat.json)" = "$R612" ]
}

@test "a warm run starts no make and no Python, and the compiler at most once" {
  configure 0 -o cold
  traced execve configure --with-linux "$K61" -o warm
  diff -r cold warm
  run -1 grep -E 'execve\("[^"]*/(make|python[^/"]*|cc1)"' trace
  [ "$(grep -c 'execve(.* = 0$' trace)" -le 2 ]
}

@test "the exported script gives kfeat's outputs on real headers" {
  printf '%s\n' 'includes = "rdma/rdma_cm.h"' 'requires = "HAVE_O2IB"' 'ARITY.arity = "rdma_create_id"' \
    'FOUR = { function = "rdma_create_id", args = 4 }' >pack.toml
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$K612"
  assert_answers HAVE_O2IB=yes ARITY=5 FOUR=no
}
