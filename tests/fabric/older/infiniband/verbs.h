/* The installed header, less two APIs that an older rdma-core lacks. */
#pragma GCC system_header
#define ibv_query_gid_ex hidden_query_gid_ex
#define ibv_qp_to_qp_ex hidden_qp_to_qp_ex
#define ibv_wr_send hidden_wr_send
#include_next <infiniband/verbs.h>
#undef ibv_query_gid_ex
#undef ibv_qp_to_qp_ex
#undef ibv_wr_send
