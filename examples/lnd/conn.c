// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What both ends of a connection share: its queues, events and messages. */
#include "lnd.h"

/* A registration or a transfer, and a message; and one message inwards. */
#define LND_SEND_DEPTH	2
#define LND_RECV_DEPTH	1

struct lnd_conn *lnd_conn_alloc(void)
{
	struct lnd_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (conn) {
		init_completion(&conn->wakeup);
		mutex_init(&conn->lock);
	}
	return conn;
}

static void lnd_cq_event(struct ib_cq *cq, void *context)
{
	struct lnd_conn *conn = context;

	complete(&conn->wakeup);
}

static int lnd_create_queues(struct lnd_conn *conn)
{
	struct ib_qp_init_attr attr = {
		.cap = {
			.max_send_wr = LND_SEND_DEPTH,
			.max_recv_wr = LND_RECV_DEPTH,
			.max_send_sge = 1,
			.max_recv_sge = 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
	struct ib_pd *pd;
	struct ib_cq *cq;

	pd = lnd_alloc_pd(conn->id->device);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	conn->pd = pd;

	cq = lnd_create_cq(conn->id->device, lnd_cq_event, conn,
			   LND_SEND_DEPTH + LND_RECV_DEPTH);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	conn->cq = cq;

	attr.send_cq = cq;
	attr.recv_cq = cq;
	return rdma_create_qp(conn->id, pd, &attr);
}

static struct ib_sge lnd_sge(struct lnd_conn *conn, struct lnd_buffer *buf,
			     u32 size)
{
	struct ib_sge sge = {
		.addr = buf->dma,
		.length = size,
		.lkey = conn->lkey,
	};

	return sge;
}

/*
 * Makes a connection whose ID has a device ready to connect or accept. After a
 * failure, lnd_conn_free() releases whatever was made.
 */
int lnd_conn_setup(struct lnd_conn *conn)
{
	struct ib_sge sge;
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };
	int rc;

	rc = lnd_create_queues(conn);
	if (!rc)
		rc = lnd_get_lkey(conn->pd, &conn->lkey, &conn->lkey_mr);
	if (!rc)
		rc = lnd_buffer_alloc(conn, &conn->tx, PAGE_SIZE);
	if (!rc)
		rc = lnd_buffer_alloc(conn, &conn->rx, PAGE_SIZE);
	if (rc)
		return rc;

	sge = lnd_sge(conn, &conn->rx, conn->rx.size);
	wr.wr_id = LND_RECEIVED;
	return lnd_post_recv(conn->id->qp, &wr);
}

void lnd_conn_free(struct lnd_conn *conn)
{
	/* From here on, no event handler sets anything up. */
	mutex_lock(&conn->lock);
	conn->closing = true;
	mutex_unlock(&conn->lock);

	/* The queue pair goes first, so that no DMA reaches freed memory. */
	if (conn->id->qp) {
		rdma_disconnect(conn->id);
		rdma_destroy_qp(conn->id);
	}
	lnd_bulk_unregister(conn);
	lnd_buffer_free(conn, &conn->bulk);
	lnd_buffer_free(conn, &conn->rx);
	lnd_buffer_free(conn, &conn->tx);
	if (conn->lkey_mr)
		ib_dereg_mr(conn->lkey_mr);
	if (conn->cq)
		ib_destroy_cq(conn->cq);
	if (conn->pd)
		ib_dealloc_pd(conn->pd);

	/* The ID goes last: it holds off the removal of the device. */
	rdma_destroy_id(conn->id);
	kfree(conn);
}

void lnd_conn_param(struct rdma_conn_param *param)
{
	memset(param, 0, sizeof(*param));
	param->responder_resources = 1;
	param->initiator_depth = 1;
	param->retry_count = 7;
	param->rnr_retry_count = 6;
}

/* Ends the owner's waiting. The first error is the one that it sees. */
void lnd_conn_fail(struct lnd_conn *conn, int error)
{
	mutex_lock(&conn->lock);
	if (!conn->error)
		conn->error = error;
	mutex_unlock(&conn->lock);
	complete(&conn->wakeup);
}

/* Handles the connection manager's events that mean the same at both ends. */
void lnd_conn_event(struct lnd_conn *conn, struct rdma_cm_event *event)
{
	switch (event->event) {
	case RDMA_CM_EVENT_ESTABLISHED:
		set_bit(LND_ESTABLISHED, &conn->events);
		complete(&conn->wakeup);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		set_bit(LND_DISCONNECTED, &conn->events);
		lnd_conn_fail(conn, -ECONNRESET);
		break;
	case RDMA_CM_EVENT_REJECTED:
		lnd_conn_fail(conn, -ECONNREFUSED);
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		lnd_conn_fail(conn, -ENODEV);
		break;
	case RDMA_CM_EVENT_ADDR_ERROR:
	case RDMA_CM_EVENT_ROUTE_ERROR:
	case RDMA_CM_EVENT_CONNECT_ERROR:
	case RDMA_CM_EVENT_UNREACHABLE:
		lnd_conn_fail(conn, -EHOSTUNREACH);
		break;
	default:
		break;
	}
}

static void lnd_poll(struct lnd_conn *conn)
{
	struct ib_wc wc;

	/* Arming first leaves no gap in which a completion wakes nobody. */
	ib_req_notify_cq(conn->cq, IB_CQ_NEXT_COMP);
	while (ib_poll_cq(conn->cq, 1, &wc) > 0) {
		if (wc.status == IB_WC_SUCCESS)
			set_bit(wc.wr_id, &conn->events);
		else
			lnd_conn_fail(conn, -EIO);
	}
}

/* Sleeps until the event has happened, and consumes it. */
int lnd_wait(struct lnd_conn *conn, enum lnd_event event)
{
	unsigned long left = msecs_to_jiffies(LND_TIMEOUT_MS);
	int error;

	do {
		/* Read first: an event before the error still counts. */
		mutex_lock(&conn->lock);
		error = conn->error;
		mutex_unlock(&conn->lock);

		/* Until it is established, a connection may have no queues. */
		if (event != LND_ESTABLISHED)
			lnd_poll(conn);
		if (test_and_clear_bit(event, &conn->events))
			return 0;
		if (error)
			return error;
		left = wait_for_completion_timeout(&conn->wakeup, left);
	} while (left);
	return -ETIMEDOUT;
}

/* Posts this end's one message, without waiting for it to arrive. */
int lnd_send(struct lnd_conn *conn, const void *message, u32 size)
{
	struct ib_sge sge = lnd_sge(conn, &conn->tx, size);
	struct ib_send_wr wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};

	lnd_buffer_to_cpu(conn, &conn->tx);
	memcpy(conn->tx.data, message, size);
	lnd_buffer_to_device(conn, &conn->tx);
	wr.wr_id = LND_SENT;
	return lnd_post_send(conn->id->qp, &wr);
}

/* Waits for the peer's one message. A short one is padded with zeros. */
int lnd_receive(struct lnd_conn *conn, void *message, u32 size)
{
	int rc = lnd_wait(conn, LND_RECEIVED);

	if (rc)
		return rc;
	lnd_buffer_to_cpu(conn, &conn->rx);
	memcpy(message, conn->rx.data, size);
	return 0;
}

/* Reads or writes the whole bulk buffer from or to the peer's, and waits. */
int lnd_transfer(struct lnd_conn *conn, enum ib_wr_opcode opcode, u64 address,
		 u32 rkey)
{
	struct ib_sge sge = lnd_sge(conn, &conn->bulk, conn->bulk.size);
	struct ib_send_wr wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IB_SEND_SIGNALED,
	};
	int rc;

	wr.wr_id = LND_TRANSFERRED;
	rc = lnd_post_rdma(conn->id->qp, &wr, address, rkey);
	return rc ?: lnd_wait(conn, LND_TRANSFERRED);
}

const char *lnd_status_text(u32 status)
{
	static const char * const texts[] = {
		[LND_OK] = "no error",
		[LND_WRONG_MAGIC] = "wrong magic number",
		[LND_WRONG_VERSION] = "wrong protocol version",
		[LND_BUSY] = "busy",
		[LND_BAD_REQUEST] = "bad request",
		[LND_BAD_DATA] = "bad data",
	};

	return status < ARRAY_SIZE(texts) ? texts[status] : "unknown reason";
}
