#ifndef RDMA_IB_VERBS_H
#define RDMA_IB_VERBS_H

#include <linux/types.h>

enum ib_qp_type { IB_QPT_RC = 2 };

struct ib_device {
	u32 phys_port_cnt;
};

struct ib_qp {
	struct ib_device *device;
};

#endif
