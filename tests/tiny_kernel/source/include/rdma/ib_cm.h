#ifndef RDMA_IB_CM_H
#define RDMA_IB_CM_H

#include <rdma/ib_verbs.h>

struct ib_cm_id {
	struct ib_device *device;
};

#endif
