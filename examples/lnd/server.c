// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The passive end: listens, vets each peer, and does the RDMA. */
#include "lnd.h"

#define LND_MAX_PEERS	8

static struct rdma_cm_id *lnd_listener;
static struct workqueue_struct *lnd_queue;
static atomic_t lnd_peers = ATOMIC_INIT(0);

/* Returns an enum lnd_status for the peer, or a negative errno. */
static int lnd_move_bulk(struct lnd_conn *conn, struct lnd_request *request)
{
	u64 address = be64_to_cpu(request->address);
	u32 rkey = be32_to_cpu(request->rkey);
	u32 size = be32_to_cpu(request->size);
	u32 seed = be32_to_cpu(request->seed);
	int rc;

	if (!size || size > LND_MAX_BULK)
		return LND_BAD_REQUEST;
	rc = lnd_buffer_alloc(conn, &conn->bulk, size);
	if (!rc)
		rc = lnd_transfer(conn, IB_WR_RDMA_READ, address, rkey);
	if (rc)
		return rc;
	if (!lnd_bulk_matches(conn, seed, 0))
		return LND_BAD_DATA;
	pr_info("lnd: server: %u bytes checked\n", size);

	lnd_bulk_fill(conn, seed, 0xff);
	return lnd_transfer(conn, IB_WR_RDMA_WRITE, address, rkey) ?: LND_OK;
}

static int lnd_serve(struct lnd_conn *conn)
{
	struct lnd_request request;
	struct lnd_reply reply;
	int rc;

	rc = lnd_wait(conn, LND_ESTABLISHED);
	if (!rc)
		rc = lnd_receive(conn, &request, sizeof(request));
	if (!rc)
		rc = lnd_move_bulk(conn, &request);
	if (rc < 0)
		return rc;

	reply.status = cpu_to_be32(rc);
	rc = lnd_send(conn, &reply, sizeof(reply));

	/* The client hangs up once it has the reply, so no outcome is news. */
	if (!rc)
		lnd_wait(conn, LND_DISCONNECTED);
	return rc;
}

static void lnd_serve_work(struct work_struct *work)
{
	struct lnd_conn *conn = container_of(work, struct lnd_conn, work);
	int rc = lnd_serve(conn);

	if (rc)
		pr_warn("lnd: server: a connection failed: error %d\n", rc);
	lnd_conn_free(conn);
	atomic_dec(&lnd_peers);
}

static enum lnd_status lnd_vet(const struct rdma_conn_param *param)
{
	const struct lnd_hello *hello = param->private_data;

	if (!hello || param->private_data_len < sizeof(*hello) ||
	    be32_to_cpu(hello->magic) != LND_MAGIC)
		return LND_WRONG_MAGIC;
	if (be16_to_cpu(hello->version) != LND_PROTOCOL)
		return LND_WRONG_VERSION;
	if (atomic_read(&lnd_peers) >= LND_MAX_PEERS)
		return LND_BUSY;
	return LND_OK;
}

/* Returns an error for the event handler, so that the new ID is destroyed. */
static int lnd_refuse(struct rdma_cm_id *id, enum lnd_status status)
{
	struct lnd_hello hello = {
		.magic = cpu_to_be32(LND_MAGIC),
		.version = cpu_to_be16(LND_PROTOCOL),
		.status = cpu_to_be16(status),
	};

	if (printk_ratelimit())
		pr_info("lnd: server: rejected a peer: %s\n",
			lnd_status_text(status));
	lnd_reject(id, &hello, sizeof(hello));
	return -ECONNREFUSED;
}

static int lnd_accept(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	enum lnd_status status = lnd_vet(&event->param.conn);
	struct rdma_conn_param param;
	struct lnd_conn *conn;
	int rc;

	if (status != LND_OK)
		return lnd_refuse(id, status);
	conn = lnd_conn_alloc();
	if (!conn)
		return lnd_refuse(id, LND_BUSY);
	conn->id = id;
	id->context = conn;

	lnd_conn_param(&param);
	rc = lnd_conn_setup(conn) ?: rdma_accept(id, &param);
	if (rc)
		lnd_conn_fail(conn, rc);

	/* The work owns the connection from here, even a failed one. */
	atomic_inc(&lnd_peers);
	INIT_WORK(&conn->work, lnd_serve_work);
	queue_work(lnd_queue, &conn->work);
	return 0;
}

static void lnd_stop_listening(struct work_struct *unused)
{
	struct rdma_cm_id *id = xchg(&lnd_listener, NULL);

	if (id)
		rdma_destroy_id(id);
}

static DECLARE_WORK(lnd_stop_work, lnd_stop_listening);

static int lnd_server_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return lnd_accept(id, event);

	/* Only the listener has no context. It cannot destroy itself here. */
	if (id->context)
		lnd_conn_event(id->context, event);
	else if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		queue_work(lnd_queue, &lnd_stop_work);
	return 0;
}

int lnd_server_start(struct sockaddr_in *address)
{
	struct rdma_cm_id *id;
	int rc;

	lnd_queue = create_singlethread_workqueue("lnd");
	if (!lnd_queue)
		return -ENOMEM;

	id = lnd_create_id(lnd_server_event, NULL);
	if (IS_ERR(id)) {
		destroy_workqueue(lnd_queue);
		return PTR_ERR(id);
	}
	rc = rdma_bind_addr(id, (struct sockaddr *)address);
	if (!rc)
		rc = rdma_listen(id, LND_MAX_PEERS);
	lnd_listener = id;
	if (rc)
		lnd_server_stop();
	return rc;
}

/* Returns once the peers that were already accepted have been served. */
void lnd_server_stop(void)
{
	lnd_stop_listening(NULL);
	destroy_workqueue(lnd_queue);
}
