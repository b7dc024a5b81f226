/*
 * Stands in for libibumad's I/O and for a subnet administrator. Each datagram sent is a line of
 * hex on standard error. The port has LID 8 and MOCK_LMC. MOCK_STATUS is the status of every
 * reply, and MOCK_UNREACHABLE a LID with no path to it. Fields are reached by offset, so that a
 * mistake in portinfo's structures is not repeated here.
 */
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { METHOD = 3, STATUS = 4, RECORD = 56, DLID = RECORD + 40, RECORD_SIZE = 64 };

static uint8_t last[256];

static unsigned long setting(const char *name)
{
	return getenv(name) ? strtoul(getenv(name), NULL, 0) : 0;
}

int umad_get_port(const char *device, int number, umad_port_t *port)
{
	*port = (umad_port_t){ .state = 4, .sm_lid = 1, .base_lid = 8, .lmc = setting("MOCK_LMC") };
	return 0;
}

int umad_send(int file, int agent, void *umad, int length, int timeout, int retries)
{
	if (length != sizeof(last))
		abort();
	memcpy(last, umad_get_mad(umad), sizeof(last));
	for (int i = 0; i < length; i++)
		fprintf(stderr, "%02x", last[i]);
	fputc('\n', stderr);
	return 0;
}

int umad_recv(int file, void *umad, int *length, int timeout)
{
	last[METHOD] |= 0x80;
	last[STATUS] = setting("MOCK_STATUS") >> 8;
	last[STATUS + 1] = setting("MOCK_STATUS");
	*length = RECORD;
	if ((last[DLID] << 8 | last[DLID + 1]) != setting("MOCK_UNREACHABLE"))
		*length += RECORD_SIZE;
	memcpy(umad_get_mad(umad), last, *length);
	return 0;
}

int umad_init(void) { return 0; }
int umad_open_port(const char *device, int number) { return 0; }
int umad_register(int file, int class, int version, uint8_t rmpp, long methods[16 / sizeof(long)]) { return 0; }
int umad_close_port(int file) { return 0; }
int umad_release_port(umad_port_t *port) { return 0; }
