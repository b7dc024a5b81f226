/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef LND_H
#define LND_H

#include <linux/completion.h>
#include <linux/in.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "wire.h"

#define LND_TIMEOUT_MS	20000

/* What can be waited for. A work request's ID is one of these. */
enum lnd_event {
	LND_ESTABLISHED,
	LND_RECEIVED,
	LND_SENT,
	LND_REGISTERED,
	LND_TRANSFERRED,
	LND_DISCONNECTED,
};

/* Contiguous pages, mapped for DMA in both directions. */
struct lnd_buffer {
	void *data;
	u64 dma;
	u32 size;
};

/* What lets the peer reach a buffer: a pool and its FMR, or else an MR. */
struct lnd_region {
	struct ib_fmr_pool *pool;
	struct ib_pool_fmr *fmr;
	struct ib_mr *mr;
	u32 rkey;
};

/* One thread owns a connection. Callbacks record events and wake it. */
struct lnd_conn {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_mr *lkey_mr;
	u32 lkey;

	struct lnd_buffer tx, rx, bulk;
	struct lnd_region region;

	struct completion wakeup;
	unsigned long events;
	struct mutex lock;	/* for error and closing */
	int error;
	bool closing;

	u16 version;		/* that the client claims */
	struct work_struct work;	/* that the server runs */
};

/* client.c */
int lnd_ping(struct sockaddr_in *peer, u16 version, u32 size);

/* server.c */
int lnd_server_start(struct sockaddr_in *address);
void lnd_server_stop(void);

/* conn.c */
struct lnd_conn *lnd_conn_alloc(void);
int lnd_conn_setup(struct lnd_conn *conn);
void lnd_conn_free(struct lnd_conn *conn);
void lnd_conn_param(struct rdma_conn_param *param);
void lnd_conn_event(struct lnd_conn *conn, struct rdma_cm_event *event);
void lnd_conn_fail(struct lnd_conn *conn, int error);
int lnd_wait(struct lnd_conn *conn, enum lnd_event event);
int lnd_send(struct lnd_conn *conn, const void *message, u32 size);
int lnd_receive(struct lnd_conn *conn, void *message, u32 size);
int lnd_transfer(struct lnd_conn *conn, enum ib_wr_opcode opcode, u64 address,
		 u32 rkey);
const char *lnd_status_text(u32 status);

/* memory.c */
int lnd_buffer_alloc(struct lnd_conn *conn, struct lnd_buffer *buf, u32 size);
void lnd_buffer_free(struct lnd_conn *conn, struct lnd_buffer *buf);
void lnd_buffer_to_cpu(struct lnd_conn *conn, struct lnd_buffer *buf);
void lnd_buffer_to_device(struct lnd_conn *conn, struct lnd_buffer *buf);
void lnd_bulk_fill(struct lnd_conn *conn, u32 seed, u8 mask);
bool lnd_bulk_matches(struct lnd_conn *conn, u32 seed, u8 mask);
int lnd_bulk_register(struct lnd_conn *conn);
void lnd_bulk_unregister(struct lnd_conn *conn);

#endif /* LND_H */
