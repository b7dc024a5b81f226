// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The parts of a provider that differ between stacks, chosen by the provider pack's macros alone.
 * It is only compiled. A wrong answer gives a method of the wrong type, or a call that does not exist.
 */
#include <linux/module.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

#include "kfeat_config.h"

#ifdef HAVE_RDMA_ITER_H
#include <rdma/iter.h>
#endif

u64 demo_pin(struct ib_pd *pd, struct ib_udata *udata, unsigned long start, size_t size);
u64 demo_pin(struct ib_pd *pd, struct ib_udata *udata, unsigned long start, size_t size)
{
	struct ib_umem *umem;
	u64 sum = 0;
#ifdef HAVE_RDMA_UMEM_FOR_EACH_DMA_BLOCK
	struct ib_block_iter block;
#endif

#if defined(HAVE_IB_UMEM_GET_VA)
	umem = ib_umem_get_va(pd->device, start, size, 0);
#elif defined(HAVE_IB_UMEM_GET_DEVICE_PARAM)
	umem = ib_umem_get(pd->device, start, size, 0);
#elif defined(HAVE_IB_UMEM_GET_UDATA_4ARGS)
	umem = ib_umem_get(udata, start, size, 0);
#elif defined(HAVE_IB_UMEM_GET_UCONTEXT_PARAM)
	umem = ib_umem_get(pd->uobject->context, start, size, 0, 0);
#else
#error no form of ib_umem_get() is known
#endif

#ifdef HAVE_RDMA_UMEM_FOR_EACH_DMA_BLOCK
	rdma_umem_for_each_dma_block(umem, &block, PAGE_SIZE)
		sum += rdma_block_iter_dma_address(&block);
#endif
#ifdef HAVE_IB_UMEM_SGT_APPEND
	return sum + umem->sgt_append.sgt.nents;
#else
	return sum + umem->nmap;
#endif
}

int demo_register(struct ib_device *device, struct device *dma);
int demo_register(struct ib_device *device, struct device *dma)
{
#if defined(HAVE_IB_REGISTER_DEVICE_DMA_DEVICE_PARAM)
	return ib_register_device(device, "demo%d", dma);
#elif defined(HAVE_IB_REGISTER_DEVICE_TWO_PARAMS)
	return ib_register_device(device, "demo%d");
#elif defined(HAVE_IB_REGISTER_DEVICE_NAME_PARAM)
	return ib_register_device(device, "demo%d", NULL);
#else
#error no form of ib_register_device() is known
#endif
}

#ifdef HAVE_IB_SET_DEVICE_OPS

#if defined(HAVE_CREATE_CQ_BUNDLE)
int demo_create_cq(struct ib_cq *, const struct ib_cq_init_attr *, struct uverbs_attr_bundle *);
#elif defined(HAVE_CREATE_CQ_UDATA)
int demo_create_cq(struct ib_cq *, const struct ib_cq_init_attr *, struct ib_udata *);
#endif

#if defined(HAVE_IB_INT_DESTROY_CQ_UDATA)
int demo_destroy_cq(struct ib_cq *, struct ib_udata *);
#elif defined(HAVE_IB_VOID_DESTROY_CQ_UDATA)
void demo_destroy_cq(struct ib_cq *, struct ib_udata *);
#endif

#ifdef HAVE_CREATE_QP_INT
int demo_create_qp(struct ib_qp *, struct ib_qp_init_attr *, struct ib_udata *);
#else
struct ib_qp *demo_create_qp(struct ib_pd *, struct ib_qp_init_attr *, struct ib_udata *);
#endif

#ifdef HAVE_U32_PORT
int demo_query_port(struct ib_device *, u32, struct ib_port_attr *);
#else
int demo_query_port(struct ib_device *, u8, struct ib_port_attr *);
#endif

#ifdef HAVE_REG_USER_MR_IB_DMAH
struct ib_mr *demo_reg_mr(struct ib_pd *, u64, u64, u64, int, struct ib_dmah *, struct ib_udata *);
#else
struct ib_mr *demo_reg_mr(struct ib_pd *, u64, u64, u64, int, struct ib_udata *);
#endif

#if defined(HAVE_REG_USER_MR_DMAH)
struct ib_mr *demo_reg_dmabuf(struct ib_pd *, u64, u64, u64, int, int, struct ib_dmah *,
			      struct uverbs_attr_bundle *);
#elif defined(HAVE_REG_USER_MR_DMABUF_BUNDLE)
struct ib_mr *demo_reg_dmabuf(struct ib_pd *, u64, u64, u64, int, int, struct uverbs_attr_bundle *);
#elif defined(HAVE_REG_USER_MR_DMABUF_UDATA)
struct ib_mr *demo_reg_dmabuf(struct ib_pd *, u64, u64, u64, int, int, struct ib_udata *);
#endif

#if defined(HAVE_SPLIT_STATS_ALLOC)
struct rdma_hw_stats *demo_alloc_stats(struct ib_device *, u32);
#elif defined(HAVE_ALLOC_HW_STATS_OP)
struct rdma_hw_stats *demo_alloc_stats(struct ib_device *, u8);
#endif

struct demo_qp {
	struct ib_qp qp;
};

const struct ib_device_ops demo_ops = {
	.create_cq = demo_create_cq,
	.destroy_cq = demo_destroy_cq,
	.create_qp = demo_create_qp,
	.query_port = demo_query_port,
	.reg_user_mr = demo_reg_mr,
#ifdef HAVE_MR_DMABUF
	.reg_user_mr_dmabuf = demo_reg_dmabuf,
#endif
#ifdef HAVE_SPLIT_STATS_ALLOC
	.alloc_hw_port_stats = demo_alloc_stats,
#else
	.alloc_hw_stats = demo_alloc_stats,
#endif
#ifdef HAVE_QP_CORE_ALLOCATION
	INIT_RDMA_OBJ_SIZE(ib_qp, demo_qp, qp),
#endif
};

#endif

MODULE_LICENSE("GPL");
