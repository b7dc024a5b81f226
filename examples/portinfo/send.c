// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One message over a queue pair that is connected to itself, sent as the adapter's tuning says. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "portinfo.h"

#define POLL_MILLISECONDS 5000

static struct {
	char out[MAX_MESSAGE], in[MAX_MESSAGE];
} buffers;

/* Clears tuning->wr_api if the library has that API but this adapter's provider does not. */
static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct tuning *tuning)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1,
			 .max_inline_data = tuning->inline_bytes },
	};

#ifdef HAVE_IBV_WR_API
	if (tuning->wr_api) {
		struct ibv_qp_init_attr_ex extended = {
			.send_cq = cq,
			.recv_cq = cq,
			.qp_type = attr.qp_type,
			.sq_sig_all = attr.sq_sig_all,
			.cap = attr.cap,
			.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
			.pd = pd,
			.send_ops_flags = IBV_QP_EX_WITH_SEND,
		};
		struct ibv_qp *qp = ibv_create_qp_ex(pd->context, &extended);

		if (qp)
			return qp;
		tuning->wr_api = false;
	}
#endif
	return ibv_create_qp(pd, &attr);
}

static void move_to(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	if ((errno = ibv_modify_qp(qp, attr, IBV_QP_STATE | mask)))
		err(1, "cannot connect the queue pair");
}

/* RoCE has no LIDs. The last GID in use is the likeliest to have an address that is configured. */
static void address_by_gid(const struct port *port, struct ibv_ah_attr *address)
{
	for (int index = 0; index < port->attr.gid_tbl_len && index <= UINT8_MAX; index++) {
		union ibv_gid gid;

		if (ibv_query_gid(port->context, port->number, index, &gid) || !gid.global.interface_id)
			continue;
		address->is_global = 1;
		address->grh = (struct ibv_global_route){ .dgid = gid, .sgid_index = index, .hop_limit = 1 };
	}
	if (!address->is_global)
		errx(1, "port %d has no GID", port->number);
}

static void connect_to_self(const struct port *port, struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.port_num = port->number,
		.path_mtu = port->attr.active_mtu,
		.dest_qp_num = qp->qp_num,
		.ah_attr = { .dlid = port->attr.lid, .port_num = port->number },
		.timeout = 14,
		.retry_cnt = 7,
	};

	if (port->attr.link_layer == IBV_LINK_LAYER_ETHERNET)
		address_by_gid(port, &attr.ah_attr);
	move_to(qp, &attr, IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
	move_to(qp, &attr, IBV_QPS_RTR,
		IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move_to(qp, &attr, IBV_QPS_RTS,
		IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_TIMEOUT);
}

static int post_receive(struct ibv_qp *qp, uint32_t lkey)
{
	struct ibv_sge sge = { (uintptr_t)buffers.in, sizeof(buffers.in), lkey };
	struct ibv_recv_wr request = { .sg_list = &sge, .num_sge = 1 }, *bad;

	return ibv_post_recv(qp, &request, &bad);
}

static int post_send(struct ibv_qp *qp, uint32_t lkey, uint32_t bytes, const struct tuning *tuning)
{
	bool inlined = bytes <= tuning->inline_bytes;
	struct ibv_sge sge = { (uintptr_t)buffers.out, bytes, lkey };
	struct ibv_send_wr *bad, request = {
		.opcode = IBV_WR_SEND,
		.sg_list = &sge,
		.num_sge = 1,
		.send_flags = inlined ? IBV_SEND_INLINE : 0,
	};

#ifdef HAVE_IBV_WR_API
	if (tuning->wr_api) {
		struct ibv_qp_ex *extended = ibv_qp_to_qp_ex(qp);

		ibv_wr_start(extended);
		extended->wr_id = 0;
		extended->wr_flags = 0;
		ibv_wr_send(extended);
		if (inlined)
			ibv_wr_set_inline_data(extended, buffers.out, bytes);
		else
			ibv_wr_set_sge(extended, lkey, sge.addr, bytes);
		return ibv_wr_complete(extended);
	}
#endif
	return ibv_post_send(qp, &request, &bad);
}

static void await_completion(struct ibv_cq *cq)
{
	for (int waited = 0; waited < POLL_MILLISECONDS; waited++) {
		struct ibv_wc completion;
		int count = ibv_poll_cq(cq, 1, &completion);

		if (count < 0)
			errx(1, "cannot poll the completion queue");
		if (count && completion.status != IBV_WC_SUCCESS)
			errx(1, "the message failed: %s", ibv_wc_status_str(completion.status));
		if (count)
			return;
		usleep(1000);
	}
	errx(1, "the message did not arrive");
}

static void *need(void *made, const char *what)
{
	if (!made)
		err(1, "cannot make a %s", what);
	return made;
}

int send_to_self(const char *device, uint8_t number, int bytes)
{
	struct port port;

	open_port(&port, device, number);

	struct tuning tuning = tuning_for(&port.device);
	struct ibv_pd *pd = need(ibv_alloc_pd(port.context), "protection domain");
	struct ibv_cq *cq = need(ibv_create_cq(port.context, 2, NULL, NULL, 0), "completion queue");
	struct ibv_mr *mr = need(ibv_reg_mr(pd, &buffers, sizeof(buffers), IBV_ACCESS_LOCAL_WRITE),
				 "memory region");
	struct ibv_qp *qp = need(create_qp(pd, cq, &tuning), "queue pair");

	for (int i = 0; i < bytes; i++)
		buffers.out[i] = 1 + i % 127;
	connect_to_self(&port, qp);
	if ((errno = post_receive(qp, mr->lkey)) || (errno = post_send(qp, mr->lkey, bytes, &tuning)))
		err(1, "cannot post the message");
	await_completion(cq);
	await_completion(cq);
	if (memcmp(buffers.out, buffers.in, sizeof(buffers.in)))
		errx(1, "the message arrived changed");
	printf("%d bytes sent %s with %s, and received\n", bytes,
	       (uint32_t)bytes <= tuning.inline_bytes ? "inline" : "by reference",
	       post_api_name(tuning.wr_api));

	ibv_destroy_qp(qp);
	ibv_dereg_mr(mr);
	ibv_destroy_cq(cq);
	ibv_dealloc_pd(pd);
	ibv_close_device(port.context);
	return 0;
}
