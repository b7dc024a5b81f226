// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module and its parameters. */
#include <linux/inet.h>

#include "lnd.h"

static char *lnd_listen;
module_param_named(listen, lnd_listen, charp, 0444);
MODULE_PARM_DESC(listen, "IPv4 address to serve on (default: none)");

static ushort lnd_port = 9870;
module_param_named(port, lnd_port, ushort, 0444);
MODULE_PARM_DESC(port, "Port to serve on and connect to (default: 9870)");

static int lnd_parse_address(const char *text, struct sockaddr_in *address)
{
	memset(address, 0, sizeof(*address));
	address->sin_family = AF_INET;
	address->sin_port = htons(lnd_port);
	if (!in4_pton(text, -1, (u8 *)&address->sin_addr, '\0', NULL))
		return -EINVAL;
	return 0;
}

static int lnd_set_ping(const char *text,
			LND_PARAM_CONST struct kernel_param *param)
{
	unsigned int size = LND_MAX_BULK, version = LND_PROTOCOL;
	struct sockaddr_in peer;
	char host[17];

	if (sscanf(text, "%16s %u %u", host, &size, &version) < 1 ||
	    !size || size > LND_MAX_BULK || version > 0xffff)
		return -EINVAL;
	return lnd_parse_address(host, &peer) ?: lnd_ping(&peer, version, size);
}
module_param_call(ping, lnd_set_ping, NULL, NULL, 0200);
MODULE_PARM_DESC(ping, "Write \"ADDRESS [BYTES [VERSION]]\" to test a server");

static int __init lnd_init(void)
{
	struct sockaddr_in address;

	if (!lnd_listen)
		return 0;
	return lnd_parse_address(lnd_listen, &address) ?:
	       lnd_server_start(&address);
}
module_init(lnd_init);

static void __exit lnd_exit(void)
{
	if (lnd_listen)
		lnd_server_stop();
}
module_exit(lnd_exit);

MODULE_DESCRIPTION("A small RDMA network driver, configured by kfeat");
MODULE_LICENSE("Dual BSD/GPL");
