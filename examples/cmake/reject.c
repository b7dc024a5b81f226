// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/module.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#include "kfeat_config.h"

int example_reject(struct rdma_cm_id *id);

int example_reject(struct rdma_cm_id *id)
{
#ifdef HAVE_RDMA_REJECT_REASON
	return rdma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
#else
	return rdma_reject(id, NULL, 0);
#endif
}
EXPORT_SYMBOL(example_reject);

MODULE_DESCRIPTION("One rdma_reject() for every RDMA stack");
MODULE_LICENSE("Dual BSD/GPL");
