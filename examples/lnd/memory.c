// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Buffers, and their registration for a peer's RDMA. */
#include "lnd.h"

int lnd_buffer_alloc(struct lnd_conn *conn, struct lnd_buffer *buf, u32 size)
{
	struct ib_device *device = conn->id->device;
	void *data = alloc_pages_exact(size, GFP_KERNEL | __GFP_ZERO);

	if (!data)
		return -ENOMEM;
	buf->dma = ib_dma_map_single(device, data, size, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(device, buf->dma)) {
		free_pages_exact(data, size);
		return -ENOMEM;
	}
	buf->data = data;
	buf->size = size;
	return 0;
}

void lnd_buffer_free(struct lnd_conn *conn, struct lnd_buffer *buf)
{
	if (!buf->data)
		return;
	ib_dma_unmap_single(conn->id->device, buf->dma, buf->size,
			    DMA_BIDIRECTIONAL);
	free_pages_exact(buf->data, buf->size);
}

void lnd_buffer_to_cpu(struct lnd_conn *conn, struct lnd_buffer *buf)
{
	ib_dma_sync_single_for_cpu(conn->id->device, buf->dma, buf->size,
				   DMA_BIDIRECTIONAL);
}

void lnd_buffer_to_device(struct lnd_conn *conn, struct lnd_buffer *buf)
{
	ib_dma_sync_single_for_device(conn->id->device, buf->dma, buf->size,
				      DMA_BIDIRECTIONAL);
}

/* Writes the seed's pattern, with the bits of mask flipped in each byte. */
void lnd_bulk_fill(struct lnd_conn *conn, u32 seed, u8 mask)
{
	u8 *data = conn->bulk.data;
	u32 i;

	lnd_buffer_to_cpu(conn, &conn->bulk);
	for (i = 0; i < conn->bulk.size; i++)
		data[i] = lnd_pattern(seed, i) ^ mask;
	lnd_buffer_to_device(conn, &conn->bulk);
}

bool lnd_bulk_matches(struct lnd_conn *conn, u32 seed, u8 mask)
{
	const u8 *data = conn->bulk.data;
	u32 i;

	lnd_buffer_to_cpu(conn, &conn->bulk);
	for (i = 0; i < conn->bulk.size; i++)
		if (data[i] != (lnd_pattern(seed, i) ^ mask))
			return false;
	return true;
}

static int lnd_register_fmr(struct lnd_conn *conn, int count)
{
	struct lnd_region *region = &conn->region;
	struct ib_pool_fmr *fmr;
	u64 *pages;
	int i;

	pages = kcalloc(count, sizeof(*pages), GFP_KERNEL);
	if (!pages)
		return -ENOMEM;
	for (i = 0; i < count; i++)
		pages[i] = conn->bulk.dma + i * PAGE_SIZE;
	fmr = lnd_fmr_map(region->pool, pages, count, &region->rkey);
	kfree(pages);
	if (IS_ERR(fmr))
		return PTR_ERR(fmr);
	region->fmr = fmr;
	return 0;
}

static int lnd_register_fast(struct lnd_conn *conn, int count)
{
	struct ib_send_wr wr = { .send_flags = IB_SEND_SIGNALED };
	struct ib_mr *mr = lnd_fastreg_alloc(conn->pd, count);
	struct scatterlist sg;
	int rc;

	if (IS_ERR(mr))
		return PTR_ERR(mr);
	conn->region.mr = mr;
	conn->region.rkey = mr->rkey;

	sg_init_one(&sg, conn->bulk.data, conn->bulk.size);
	sg_dma_address(&sg) = conn->bulk.dma;
	sg_dma_len(&sg) = conn->bulk.size;
	wr.wr_id = LND_REGISTERED;
	rc = lnd_fastreg_post(conn->id->qp, &wr, mr, &sg);
	return rc ?: lnd_wait(conn, LND_REGISTERED);
}

/* Opens the bulk buffer to the peer, at its DMA address under region.rkey. */
int lnd_bulk_register(struct lnd_conn *conn)
{
	int count = DIV_ROUND_UP(conn->bulk.size, PAGE_SIZE);
	struct ib_fmr_pool *pool = lnd_fmr_create_pool(conn->pd, count);

	/* A stack with FMR pools still has devices without them. */
	if (IS_ERR(pool))
		return lnd_register_fast(conn, count);
	conn->region.pool = pool;
	return lnd_register_fmr(conn, count);
}

void lnd_bulk_unregister(struct lnd_conn *conn)
{
	if (conn->region.pool)
		lnd_fmr_destroy_pool(conn->region.pool, conn->region.fmr);
	if (conn->region.mr)
		ib_dereg_mr(conn->region.mr);
}
