#ifndef RDMA_MR_POOL_H
#define RDMA_MR_POOL_H

#include <rdma/ib_verbs.h>

struct ib_mr *ib_mr_pool_get(struct ib_qp *qp, struct list_head *list);

#endif
