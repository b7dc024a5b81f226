#ifndef RDMA_IB_SA_H
#define RDMA_IB_SA_H

struct ib_sa_client;

#endif
