// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A port's attributes and GIDs, and what is known of its adapter. */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "portinfo.h"

#define VENDOR_HISILICON 0x19e5

void open_port(struct port *port, const char *device, uint8_t number)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **found = list;

	if (!list)
		err(1, "cannot list the RDMA devices");
	while (*found && strcmp(ibv_get_device_name(*found), device))
		found++;
	if (!*found)
		errx(1, "there is no RDMA device %s", device);
	*port = (struct port){ .context = ibv_open_device(*found), .number = number };
	if (!port->context)
		err(1, "cannot open %s", device);
	ibv_free_device_list(list);

	if ((errno = ibv_query_device(port->context, &port->device)))
		err(1, "cannot query %s", device);
	if (number > port->device.phys_port_cnt)
		errx(1, "%s has no port %d", device, number);
	if ((errno = ibv_query_port(port->context, number, &port->attr)))
		err(1, "cannot query port %d of %s", number, device);
}

/*
 * Each port has a GID table of its own. A fixed port 1 here would pass every test on an adapter
 * with one port, and hand out another link's address on the rest.
 */
union ibv_gid read_gid(const struct port *port, int index, const char **type)
{
	static const union ibv_gid unused;
	struct ibv_context *context = port->context;
	union ibv_gid gid = unused;

	*type = "unknown";
#ifdef HAVE_IBV_QUERY_GID_EX
	struct ibv_gid_entry entry;

	errno = ibv_query_gid_ex(context, port->number, index, &entry, 0);
	if (errno && errno != ENODATA)
		err(1, "cannot read GID %d of port %d", index, port->number);
	if (!errno) {
		gid = entry.gid;
		if (entry.gid_type == IBV_GID_TYPE_IB)
			*type = "InfiniBand";
		else if (entry.gid_type == IBV_GID_TYPE_ROCE_V1)
			*type = "RoCE v1";
		else if (entry.gid_type == IBV_GID_TYPE_ROCE_V2)
			*type = "RoCE v2";
	}
#else
	if (ibv_query_gid(context, port->number, index, &gid))
		errx(1, "cannot read GID %d of port %d", index, port->number);
#endif
	if (!memcmp(&gid, &unused, sizeof(gid)))
		errx(1, "GID %d of port %d is not in use", index, port->number);
	return gid;
}

static bool is_hns(const struct ibv_device_attr *device)
{
	uint32_t id = device->vendor_part_id;

	/* A device ID means nothing without its vendor. */
	return device->vendor_id == VENDOR_HISILICON &&
	       ((id >= 41506 && id <= 41510) || id == 41512 || id == 41519);
}

struct tuning tuning_for(const struct ibv_device_attr *device)
{
	struct tuning tuning = { .family = "generic" };

	if (is_hns(device)) {
		tuning.family = "HiSilicon HNS";
		tuning.inline_bytes = 32;
#ifdef HAVE_IBV_WR_API
		tuning.wr_api = true;
#endif
	}
	return tuning;
}

const char *post_api_name(bool wr_api)
{
	return wr_api ? "ibv_wr_*" : "ibv_post_send";
}

int show_port(const char *device, uint8_t number, int gid_index)
{
	char text[INET6_ADDRSTRLEN];
	const char *type;
	struct port port;

	open_port(&port, device, number);

	union ibv_gid gid = read_gid(&port, gid_index, &type);
	struct tuning tuning = tuning_for(&port.device);

	printf("port: %s/%d\n", device, number);
	printf("state: %s\n", ibv_port_state_str(port.attr.state));
	if (port.attr.link_layer != IBV_LINK_LAYER_ETHERNET)
		printf("lid: %d\nlmc: %d\n", port.attr.lid, port.attr.lmc);
	printf("gid: %s\n", inet_ntop(AF_INET6, gid.raw, text, sizeof(text)));
	printf("gid type: %s\n", type);
	printf("adapter: %s (vendor 0x%04x, device %u)\n", tuning.family, port.device.vendor_id,
	       port.device.vendor_part_id);
	printf("inline: %u bytes\n", tuning.inline_bytes);
	printf("posts with: %s\n", post_api_name(tuning.wr_api));
	ibv_close_device(port.context);
	return 0;
}
