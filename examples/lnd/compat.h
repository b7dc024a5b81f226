/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Every difference between kernels and RDMA stacks. Only kfeat's macros are
 * tested: distributions and OFEDs backport too much for a version to tell.
 */
#ifndef LND_COMPAT_H
#define LND_COMPAT_H

#include <linux/module.h>
#include <linux/scatterlist.h>
#include <rdma/ib_cm.h>
#include <rdma/ib_verbs.h>
#include <rdma/rdma_cm.h>

#include "kfeat_config.h"

#ifdef LND_HAVE_CONST_PARAM_SETTER
#define LND_PARAM_CONST const
#else
#define LND_PARAM_CONST
#endif

/* Connection manager */

static inline struct rdma_cm_id *lnd_create_id(rdma_cm_event_handler handler,
					       void *context)
{
#if defined(HAVE_RDMA_CREATE_ID_5ARG)
	return rdma_create_id(&init_net, handler, context, RDMA_PS_TCP,
			      IB_QPT_RC);
#elif defined(HAVE_RDMA_CREATE_ID_4ARG)
	return rdma_create_id(handler, context, RDMA_PS_TCP, IB_QPT_RC);
#else
	return rdma_create_id(handler, context, RDMA_PS_TCP);
#endif
}

/* Where the locked form exists, the plain one deadlocks in an event handler. */
static inline int lnd_connect_from_handler(struct rdma_cm_id *id,
					   struct rdma_conn_param *param)
{
#ifdef HAVE_RDMA_CONNECT_LOCKED
	return rdma_connect_locked(id, param);
#else
	return rdma_connect(id, param);
#endif
}

static inline int lnd_reject(struct rdma_cm_id *id, const void *data, u8 size)
{
#ifdef HAVE_RDMA_REJECT_4ARGS
	return rdma_reject(id, data, size, IB_CM_REJ_CONSUMER_DEFINED);
#else
	return rdma_reject(id, data, size);
#endif
}

/* Verbs */

static inline struct ib_pd *lnd_alloc_pd(struct ib_device *device)
{
#ifdef HAVE_IB_ALLOC_PD_2ARGS
	return ib_alloc_pd(device, 0);
#else
	return ib_alloc_pd(device);
#endif
}

/* Finds the key for local memory. If that sets *mr, the caller must free it. */
static inline int lnd_get_lkey(struct ib_pd *pd, u32 *lkey, struct ib_mr **mr)
{
#ifdef HAVE_IB_PD_LOCAL_DMA_LKEY
	*lkey = pd->local_dma_lkey;
#else
	struct ib_mr *all = ib_get_dma_mr(pd, IB_ACCESS_LOCAL_WRITE);

	if (IS_ERR(all))
		return PTR_ERR(all);
	*lkey = all->lkey;
	*mr = all;
#endif
	return 0;
}

static inline struct ib_cq *lnd_create_cq(struct ib_device *device,
					  ib_comp_handler handler,
					  void *context, int entries)
{
#ifdef HAVE_IB_CQ_INIT_ATTR
	struct ib_cq_init_attr attr = { .cqe = entries };

	return ib_create_cq(device, handler, NULL, context, &attr);
#else
	return ib_create_cq(device, handler, NULL, context, entries, 0);
#endif
}

#ifdef HAVE_IB_POST_SEND_RECV_CONST
#define LND_WR_CONST const
#else
#define LND_WR_CONST
#endif

static inline int lnd_post_send(struct ib_qp *qp, struct ib_send_wr *wr)
{
	LND_WR_CONST struct ib_send_wr *bad;

	return ib_post_send(qp, wr, &bad);
}

static inline int lnd_post_recv(struct ib_qp *qp, struct ib_recv_wr *wr)
{
	LND_WR_CONST struct ib_recv_wr *bad;

	return ib_post_recv(qp, wr, &bad);
}

static inline int lnd_post_rdma(struct ib_qp *qp, struct ib_send_wr *wr,
				u64 address, u32 rkey)
{
#ifdef HAVE_IB_RDMA_WR
	struct ib_rdma_wr rdma = {
		.wr = *wr,
		.remote_addr = address,
		.rkey = rkey,
	};

	return lnd_post_send(qp, &rdma.wr);
#else
	wr->wr.rdma.remote_addr = address;
	wr->wr.rdma.rkey = rkey;
	return lnd_post_send(qp, wr);
#endif
}

/* Memory registration. A method that the stack lacks gives -EOPNOTSUPP. */

#define LND_REMOTE_ACCESS \
	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

struct ib_fmr_pool;
struct ib_pool_fmr;

#ifdef HAVE_FMR_POOL_API
#include <rdma/ib_fmr_pool.h>

static inline struct ib_fmr_pool *lnd_fmr_create_pool(struct ib_pd *pd,
						      int pages)
{
	struct ib_fmr_pool_param param = {
		.max_pages_per_fmr = pages,
		.page_shift = PAGE_SHIFT,
		.access = LND_REMOTE_ACCESS,
		.pool_size = 1,
		.dirty_watermark = 1,
	};

	return ib_create_fmr_pool(pd, &param);
}

static inline struct ib_pool_fmr *lnd_fmr_map(struct ib_fmr_pool *pool,
					      u64 *pages, int count, u32 *rkey)
{
	struct ib_pool_fmr *fmr;

	fmr = ib_fmr_pool_map_phys(pool, pages, count, pages[0]);
	if (!IS_ERR(fmr))
		*rkey = fmr->fmr->rkey;
	return fmr;
}

static inline void lnd_fmr_destroy_pool(struct ib_fmr_pool *pool,
					struct ib_pool_fmr *mapped)
{
	if (mapped)
		ib_fmr_pool_unmap(mapped);
	ib_destroy_fmr_pool(pool);
}
#else
static inline struct ib_fmr_pool *lnd_fmr_create_pool(struct ib_pd *pd,
						      int pages)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline struct ib_pool_fmr *lnd_fmr_map(struct ib_fmr_pool *pool,
					      u64 *pages, int count, u32 *rkey)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void lnd_fmr_destroy_pool(struct ib_fmr_pool *pool,
					struct ib_pool_fmr *mapped)
{
}
#endif /* HAVE_FMR_POOL_API */

#ifdef HAVE_IB_MAP_MR_SG
static inline struct ib_mr *lnd_fastreg_alloc(struct ib_pd *pd, int pages)
{
	return ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG, pages);
}

static inline int lnd_fastreg_post(struct ib_qp *qp, struct ib_send_wr *wr,
				   struct ib_mr *mr, struct scatterlist *sg)
{
	struct ib_reg_wr reg = {
		.wr = *wr,
		.mr = mr,
		.key = mr->rkey,
		.access = LND_REMOTE_ACCESS,
	};
#ifdef HAVE_IB_MAP_MR_SG_5ARGS
	int mapped = ib_map_mr_sg(mr, sg, 1, NULL, PAGE_SIZE);
#else
	int mapped = ib_map_mr_sg(mr, sg, 1, PAGE_SIZE);
#endif

	if (mapped != 1)
		return mapped < 0 ? mapped : -EINVAL;
	reg.wr.opcode = IB_WR_REG_MR;
	return lnd_post_send(qp, &reg.wr);
}
#else
static inline struct ib_mr *lnd_fastreg_alloc(struct ib_pd *pd, int pages)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline int lnd_fastreg_post(struct ib_qp *qp, struct ib_send_wr *wr,
				   struct ib_mr *mr, struct scatterlist *sg)
{
	return -EOPNOTSUPP;
}
#endif /* HAVE_IB_MAP_MR_SG */

#endif /* LND_COMPAT_H */
