#ifndef RDMA_IBA_H
#define RDMA_IBA_H

#define IBA_GET(field, pointer) ((pointer)->field)

#endif
