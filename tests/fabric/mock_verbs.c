/*
 * Stands in for libibverbs: one device, mock0, whose two ports differ in LID and GIDs. The calls
 * that matter are logged to standard error. MOCK_VENDOR and MOCK_DEVICE give its IDs, and with
 * MOCK_NO_WR its provider lacks the ibv_wr_* API.
 */
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

#undef ibv_query_port
#undef ibv_reg_mr

#define LOG(format, ...) fprintf(stderr, format "\n", ##__VA_ARGS__)
#define GIDS_IN_USE 2

static struct verbs_context verbs;
static struct ibv_qp_ex queue_pair;
static void *receive_buffer;
static int completions;

static unsigned long setting(const char *name)
{
	return getenv(name) ? strtoul(getenv(name), NULL, 0) : 0;
}

static void deliver(const char *how, uint64_t address, size_t length)
{
	LOG("%s %zu", how, length);
	memcpy(receive_buffer, (void *)(uintptr_t)address, length);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad)
{
	receive_buffer = (void *)(uintptr_t)request->sg_list->addr;
	return 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
	deliver(request->send_flags & IBV_SEND_INLINE ? "post_send inline" : "post_send sge",
		request->sg_list->addr, request->sg_list->length);
	completions += 2;
	return 0;
}

static int poll_cq(struct ibv_cq *cq, int count, struct ibv_wc *completion)
{
	*completion = (struct ibv_wc){ .status = IBV_WC_SUCCESS };
	return completions-- > 0;
}

static void wr_start(struct ibv_qp_ex *qp) { LOG("wr_start"); }
static void wr_send(struct ibv_qp_ex *qp) { LOG("wr_send"); }

static void wr_set_inline_data(struct ibv_qp_ex *qp, void *address, size_t length)
{
	deliver("wr_set_inline_data", (uintptr_t)address, length);
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t address, uint32_t length)
{
	deliver("wr_set_sge", address, length);
}

static int wr_complete(struct ibv_qp_ex *qp)
{
	completions += 2;
	return 0;
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	if (setting("MOCK_NO_WR") || attr->send_ops_flags != IBV_QP_EX_WITH_SEND) {
		errno = EOPNOTSUPP;
		return NULL;
	}
	LOG("create_qp_ex inline=%u", attr->cap.max_inline_data);
	queue_pair = (struct ibv_qp_ex){
		.qp_base.context = context,
		.wr_start = wr_start,
		.wr_send = wr_send,
		.wr_set_inline_data = wr_set_inline_data,
		.wr_set_sge = wr_set_sge,
		.wr_complete = wr_complete,
	};
	return &queue_pair.qp_base;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	LOG("create_qp inline=%u", attr->cap.max_inline_data);
	queue_pair.qp_base.context = pd->context;
	return &queue_pair.qp_base;
}

struct ibv_device **ibv_get_device_list(int *count)
{
	static struct ibv_device device = { .name = "mock0" }, *list[] = { &device, NULL };

	return list;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	verbs.sz = sizeof(verbs);
	verbs.create_qp_ex = create_qp_ex;
	verbs.context.abi_compat = __VERBS_ABI_IS_EXTENDED;
	verbs.context.ops.post_send = post_send;
	verbs.context.ops.post_recv = post_recv;
	verbs.context.ops.poll_cq = poll_cq;
	return &verbs.context;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	*attr = (struct ibv_device_attr){
		.phys_port_cnt = 2,
		.vendor_id = setting("MOCK_VENDOR"),
		.vendor_part_id = setting("MOCK_DEVICE"),
	};
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *compat)
{
	struct ibv_port_attr *attr = (struct ibv_port_attr *)compat;

	attr->state = IBV_PORT_ACTIVE;
	attr->link_layer = IBV_LINK_LAYER_INFINIBAND;
	attr->lid = 100 * port;
	attr->lmc = port;
	return 0;
}

/* fe80::PORT:INDEX */
static union ibv_gid gid_of(uint8_t port, uint8_t index)
{
	return (union ibv_gid){ .raw = { 0xfe, 0x80, [13] = port, [15] = index } };
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	LOG("query_gid port=%d index=%d", port, index);
	*gid = index < GIDS_IN_USE ? gid_of(port, index) : (union ibv_gid){ 0 };
	return 0;
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
		      struct ibv_gid_entry *entry, uint32_t flags, size_t size)
{
	LOG("query_gid_ex port=%u index=%u", port, index);
	if (index >= GIDS_IN_USE)
		return ENODATA;
	*entry = (struct ibv_gid_entry){ .gid = gid_of(port, index), .gid_type = IBV_GID_TYPE_IB };
	return 0;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	static struct ibv_pd pd = { .context = &verbs.context };

	return &pd;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int size, void *user,
			     struct ibv_comp_channel *channel, int vector)
{
	static struct ibv_cq cq = { .context = &verbs.context };

	return &cq;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	static struct ibv_mr mr;

	return &mr;
}

/* The header's ibv_reg_mr() macro chooses this one in a build that is not optimised. */
struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova,
				unsigned access)
{
	return ibv_reg_mr(pd, address, length, access);
}

struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp) { return &queue_pair; }
int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) { return 0; }
int ibv_destroy_qp(struct ibv_qp *qp) { return 0; }
int ibv_dereg_mr(struct ibv_mr *mr) { return 0; }
int ibv_destroy_cq(struct ibv_cq *cq) { return 0; }
int ibv_dealloc_pd(struct ibv_pd *pd) { return 0; }
int ibv_close_device(struct ibv_context *context) { return 0; }
void ibv_free_device_list(struct ibv_device **list) {}
