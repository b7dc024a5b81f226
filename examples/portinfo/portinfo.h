/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef PORTINFO_H
#define PORTINFO_H

#include <infiniband/verbs.h>
#include <stdbool.h>

#include "kfeat_config.h"

#define MAX_MESSAGE 4096

/* An open port. A function that cannot go on exits, which releases whatever it holds. */
struct port {
	struct ibv_context *context;
	uint8_t number;
	struct ibv_device_attr device;
	struct ibv_port_attr attr;
};

/* How best to send on an adapter. */
struct tuning {
	const char *family;
	uint32_t inline_bytes;
	bool wr_api;
};

void open_port(struct port *port, const char *device, uint8_t number);
union ibv_gid read_gid(const struct port *port, int index, const char **type);
struct tuning tuning_for(const struct ibv_device_attr *device);
const char *post_api_name(bool wr_api);

/* The commands. Each returns the exit status. */
int show_port(const char *device, uint8_t number, int gid_index);
int send_to_self(const char *device, uint8_t number, int bytes);
int count_paths(const char *device, uint8_t number, int peer_lid);

#endif
