// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The active end: connects, lends the server a buffer, checks the result. */
#include <linux/random.h>

#include "lnd.h"

/* Shorter than the wait for it, so that its own error is the one reported. */
#define LND_RESOLVE_MS	(LND_TIMEOUT_MS / 4)

static int lnd_connect(struct lnd_conn *conn)
{
	struct lnd_hello hello = {
		.magic = cpu_to_be32(LND_MAGIC),
		.version = cpu_to_be16(conn->version),
	};
	struct rdma_conn_param param;
	int rc;

	lnd_conn_param(&param);
	param.private_data = &hello;
	param.private_data_len = sizeof(hello);

	mutex_lock(&conn->lock);
	rc = conn->closing ? -ECONNABORTED : lnd_conn_setup(conn);
	if (!rc)
		rc = lnd_connect_from_handler(conn->id, &param);
	mutex_unlock(&conn->lock);
	return rc;
}

static void lnd_report_rejection(const struct rdma_conn_param *param)
{
	const struct lnd_hello *hello = param->private_data;

	if (hello && param->private_data_len >= sizeof(*hello) &&
	    be32_to_cpu(hello->magic) == LND_MAGIC)
		pr_info("lnd: client: rejected: %s; the server speaks version %u\n",
			lnd_status_text(be16_to_cpu(hello->status)),
			be16_to_cpu(hello->version));
}

static int lnd_client_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct lnd_conn *conn = id->context;
	int rc = 0;

	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED)
		rc = rdma_resolve_route(id, LND_RESOLVE_MS);
	else if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		rc = lnd_connect(conn);
	else if (event->event == RDMA_CM_EVENT_REJECTED)
		lnd_report_rejection(&event->param.conn);

	if (rc)
		lnd_conn_fail(conn, rc);
	else
		lnd_conn_event(conn, event);

	/* Anything else would destroy the ID, which is the owner's job. */
	return 0;
}

static int lnd_exchange(struct lnd_conn *conn, u32 size)
{
	struct lnd_request request = { .size = cpu_to_be32(size) };
	struct lnd_reply reply;
	u32 seed;
	int rc;

	rc = lnd_buffer_alloc(conn, &conn->bulk, size);
	if (rc)
		return rc;
	get_random_bytes(&seed, sizeof(seed));
	lnd_bulk_fill(conn, seed, 0);
	rc = lnd_bulk_register(conn);
	if (rc)
		return rc;

	request.address = cpu_to_be64(conn->bulk.dma);
	request.rkey = cpu_to_be32(conn->region.rkey);
	request.seed = cpu_to_be32(seed);
	rc = lnd_send(conn, &request, sizeof(request));
	if (!rc)
		rc = lnd_receive(conn, &reply, sizeof(reply));
	if (rc)
		return rc;

	if (be32_to_cpu(reply.status) != LND_OK) {
		pr_err("lnd: client: the server says: %s\n",
		       lnd_status_text(be32_to_cpu(reply.status)));
		return -EREMOTEIO;
	}
	if (!lnd_bulk_matches(conn, seed, 0xff)) {
		pr_err("lnd: client: the server wrote bad data\n");
		return -EBADMSG;
	}
	pr_info("lnd: client: %u bytes checked, through %s\n", size,
		conn->region.fmr ? "an FMR pool" : "fast registration");
	return 0;
}

/* Runs the whole protocol once, claiming the given version of it. */
int lnd_ping(struct sockaddr_in *peer, u16 version, u32 size)
{
	struct lnd_conn *conn = lnd_conn_alloc();
	int rc;

	if (!conn)
		return -ENOMEM;
	conn->version = version;
	conn->id = lnd_create_id(lnd_client_event, conn);
	if (IS_ERR(conn->id)) {
		rc = PTR_ERR(conn->id);
		kfree(conn);
		return rc;
	}

	rc = rdma_resolve_addr(conn->id, NULL, (struct sockaddr *)peer,
			       LND_RESOLVE_MS);
	if (!rc)
		rc = lnd_wait(conn, LND_ESTABLISHED);
	if (!rc)
		rc = lnd_exchange(conn, size);
	lnd_conn_free(conn);
	return rc;
}
