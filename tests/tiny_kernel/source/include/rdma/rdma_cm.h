#ifndef RDMA_RDMA_CM_H
#define RDMA_RDMA_CM_H

#include <net/net_namespace.h>
#include <rdma/ib_verbs.h>

enum rdma_ucm_port_space { RDMA_PS_TCP = 0x106 };

struct rdma_cm_id {
	struct ib_device *device;
};

typedef int (*rdma_cm_event_handler)(struct rdma_cm_id *id, void *event);

struct rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler handler, void *context,
					   enum rdma_ucm_port_space space, enum ib_qp_type type,
					   const char *caller);
#define rdma_create_id(net, handler, context, space, type) \
	__rdma_create_kernel_id(net, handler, context, space, type, KBUILD_MODNAME)

void rdma_destroy_id(struct rdma_cm_id *id);
int rdma_listen(struct rdma_cm_id *id, int backlog);
int rdma_reject(struct rdma_cm_id *id, const void *data, u8 length, u8 reason);

#endif
