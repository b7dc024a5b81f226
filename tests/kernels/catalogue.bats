#!/usr/bin/env bats
# Code that is written to the built-in packs compiles, and so do their fallbacks.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../trees/provider

# build_with_header: a module that uses every name that has a fallback, on 6.1 and with no warning.
build_with_header() {
  echo 'obj-m := demo.o' >Kbuild
  cat >demo.c <<'END'
#include <linux/module.h>
#include <linux/highmem.h>
#include <linux/net.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>
#include <linux/timer.h>

#include "older_kernel.h"
#include "kfeat_config.h"

int demo(struct socket *sock, struct page *page, struct timer_list *timer, struct inode *inode);
int demo(struct socket *sock, struct page *page, struct timer_list *timer, struct inode *inode)
{
	struct sockaddr_unsized *address = pde_data(inode);
	void *mapped = kmap_local_page(page);

	kunmap_local(mapped);
	if (task_is_running(current) || get_current_state())
		return timer_delete(timer) + timer_delete_sync(timer);
	return kernel_bind(sock, address, 0);
}

MODULE_LICENSE("GPL");
END
  run -0 make -C "$K61" M="$PWD" modules
  assert_lacks "$output" 'warning:'
}

@test "a provider written to the provider pack's macros compiles on 6.1" {
  assert_provider_compiles --with-linux "$K61" --with-o2ib kernel
}

@test "it compiles on 6.12 too, but not with 6.1's form of create_cq" {
  assert_provider_compiles --with-linux "$K612" --with-o2ib kernel
  sed -i 's/^#define HAVE_CREATE_CQ_BUNDLE /#define HAVE_CREATE_CQ_UDATA /' kfeat_config.h
  rm provider.o
  run -2 make_provider
  assert_has "$output" 'incompatible pointer type' demo_create_cq
}

@test "the lustre pack with a prefix gives Lustre's in-kernel set" {
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel --probes lustre --prefix IN_KERNEL_
  assert_has "$(<kfeat_config.h)" '#define IN_KERNEL_HAVE_OFED_RDMA_REJECT_4ARGS 1' \
    '#define IN_KERNEL_HAVE_OFED_IB_DMA_MAP_SG_SANE 1' '#define IN_KERNEL_HAVE_IBK_SG_GAPS_REG 1' \
    '/* #undef IN_KERNEL_HAVE_OFED_FMR_POOL_API */' '/* #undef IN_KERNEL_HAVE_OFED_IB_DEVICE_OPS */'
  run -1 grep '^#define HAVE_' kfeat_config.h
}

@test "ib_dma_map_sg() is not sane on a stack that does not export its helper" {
  mkdir tree
  cp -a "$K61/." tree
  ln -sfn "$(readlink -f "$K61/scripts")" tree/scripts
  ln -sfn "$(readlink -f "$K61/tools")" tree/tools
  sed -i '/\tib_dma_virt_map_sg\t/d' tree/Module.symvers
  kfeat 0 configure --with-linux "$PWD/tree" --with-o2ib kernel --probes lustre
  assert_answers HAVE_OFED_IB_DMA_MAP_SG_SANE=no HAVE_IB_DMA_MAP_SG_WITHOUT_VIRT=no
}

@test "the net pack's header builds a module that uses the newest names" {
  kfeat 0 configure --with-linux "$K61" --probes net
  assert_has "$(<kfeat_config.h)" '#define sockaddr_unsized sockaddr'
  touch older_kernel.h
  build_with_header
}

@test "every fallback compiles in a module" {
  # 6.1 has most of the new names, so each question is swapped for one that fails, and the module is
  # shown the older names that the fallbacks stand on.
  mkdir pack
  cp "$ROOT"/probes/net/*.toml pack
  sed -i 's/^function = "/&absent_/' pack/*.toml
  cat >older_kernel.h <<'END'
#undef kunmap_local
#undef task_is_running
#undef get_current_state
#define state __state
#define PDE_DATA(inode) ((inode)->i_private)
END
  kfeat 0 configure --with-linux "$K61" --probes ./pack
  [ "$(jq '[.results[] | select(has("fallback") and .answer == "no")] | length' kfeat.json)" -eq \
    "$(cat "$ROOT"/probes/*/*.toml | grep -c '^fallback = ')" ]
  build_with_header
}
