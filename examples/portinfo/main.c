// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "portinfo.h"

#define MAX_UNICAST_LID 0xbfff

static int usage(void)
{
	fputs("usage: portinfo show DEVICE PORT [GID_INDEX]\n"
	      "       portinfo send DEVICE PORT BYTES\n"
	      "       portinfo paths DEVICE PORT PEER_LID\n",
	      stderr);
	return 2;
}

static int number(const char *what, const char *text, long min, long max)
{
	char *end;
	long value = strtol(text, &end, strncmp(text, "0x", 2) ? 10 : 16);

	if (!isdigit((unsigned char)*text) || *end || value < min || value > max)
		errx(2, "%s must be from %ld to %ld, not '%s'", what, min, max, text);
	return value;
}

int main(int argc, char **argv)
{
	if (argc < 4 || argc > 5)
		return usage();

	const char *command = argv[1], *device = argv[2], *last = argv[4];
	uint8_t port = number("PORT", argv[3], 1, 254);

	if (!strcmp(command, "show"))
		return show_port(device, port, last ? number("GID_INDEX", last, 0, 65535) : 0);
	if (!strcmp(command, "send") && last)
		return send_to_self(device, port, number("BYTES", last, 1, MAX_MESSAGE));
	if (!strcmp(command, "paths") && last)
		return count_paths(device, port, number("PEER_LID", last, 1, MAX_UNICAST_LID));
	return usage();
}
