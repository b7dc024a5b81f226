// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asks the subnet administrator (SA) which pairs of LIDs have a path between two ports. */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <infiniband/sa.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "portinfo.h"

#define SA_QUEUE_PAIR 1
#define TIMEOUT_MILLISECONDS 2000
#define RETRIES 3

/* A query's component mask says which fields of its record must match. */
#define COMPONENT_DLID (1 << 4)
#define COMPONENT_SLID (1 << 5)
#define COMPONENT_NUMB_PATH (1 << 12)

struct sa {
	umad_port_t port;
	int file, agent;
	uint32_t transaction;
	void *buffer; /* libibumad's header, then a struct umad_sa_packet */
};

static void open_sa(struct sa *sa, const char *device, uint8_t number)
{
	if (umad_init() || umad_get_port(device, number, &sa->port))
		errx(1, "there is no InfiniBand port %s/%d", device, number);
	if (sa->port.state != IBV_PORT_ACTIVE || !sa->port.sm_lid)
		errx(1, "no subnet manager has brought up %s/%d", device, number);
	sa->file = umad_open_port(device, number);
	if (sa->file < 0)
		errx(1, "cannot open %s/%d: %s", device, number, strerror(-sa->file));
	/* A table comes back by RMPP, even if it has one record. */
	sa->agent = umad_register(sa->file, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION,
				  UMAD_RMPP_VERSION, NULL);
	if (sa->agent < 0)
		errx(1, "cannot register on %s/%d: %s", device, number, strerror(-sa->agent));
	sa->buffer = malloc(umad_size() + sizeof(struct umad_sa_packet));
	if (!sa->buffer)
		err(1, "malloc");
}

static void close_sa(struct sa *sa)
{
	free(sa->buffer);
	umad_close_port(sa->file);
	umad_release_port(&sa->port);
	umad_done();
}

/*
 * The method is GetTable. Get is for a query that exactly one record matches, and although OpenSM
 * picks one where several do, other managers refuse.
 */
static void send_query(struct sa *sa, unsigned source, unsigned destination)
{
	struct ibv_path_record wanted = {
		.slid = htobe16(source),
		.dlid = htobe16(destination),
		.reversible_numpath = 1,
	};
	struct umad_sa_packet query = {
		.mad_hdr = {
			.base_version = UMAD_BASE_VERSION,
			.mgmt_class = UMAD_CLASS_SUBN_ADM,
			.class_version = UMAD_SA_CLASS_VERSION,
			.method = UMAD_SA_METHOD_GET_TABLE,
			.tid = htobe64(++sa->transaction),
			.attr_id = htobe16(UMAD_SA_ATTR_PATH_REC),
		},
		.comp_mask = htobe64(COMPONENT_SLID | COMPONENT_DLID | COMPONENT_NUMB_PATH),
	};

	memcpy(query.data, &wanted, sizeof(wanted));
	memset(sa->buffer, 0, umad_size());
	memcpy(umad_get_mad(sa->buffer), &query, sizeof(query));
	umad_set_addr(sa->buffer, sa->port.sm_lid, SA_QUEUE_PAIR, sa->port.sm_sl, UMAD_QKEY);
	if (umad_send(sa->file, sa->agent, sa->buffer, sizeof(query), TIMEOUT_MILLISECONDS, RETRIES))
		err(1, "cannot send to the subnet administrator");
}

/* Returns the reply's length. */
static size_t receive_reply(struct sa *sa, struct umad_sa_packet *reply)
{
	int length;

	/* The kernel keeps the upper half of a transaction ID for itself. */
	do {
		length = sizeof(*reply);
		if (umad_recv(sa->file, sa->buffer, &length, TIMEOUT_MILLISECONDS * (RETRIES + 2)) < 0)
			err(1, "no reply from the subnet administrator");
		memcpy(reply, umad_get_mad(sa->buffer), sizeof(*reply));
	} while ((uint32_t)be64toh(reply->mad_hdr.tid) != sa->transaction);
	if ((errno = umad_status(sa->buffer)))
		err(1, "no reply from the subnet administrator");
	return length;
}

static bool has_path(struct sa *sa, unsigned source, unsigned destination)
{
	struct umad_sa_packet reply;
	struct ibv_path_record path;

	send_query(sa, source, destination);

	size_t length = receive_reply(sa, &reply);
	unsigned status = be16toh(reply.mad_hdr.status);

	/* The SA's own codes are in the upper byte. */
	if (status == UMAD_SA_STATUS_NO_RECORDS << 8)
		return false;
	if (status)
		errx(1, "the subnet administrator refused the query, with status 0x%04x", status);
	if (length < offsetof(struct umad_sa_packet, data) + sizeof(path))
		return false;
	memcpy(&path, reply.data, sizeof(path));
	return be16toh(path.slid) == source && be16toh(path.dlid) == destination;
}

/*
 * A port answers to 2^LMC LIDs, and each of ours should reach each of the peer's. They are asked
 * for pair by pair, which names the missing ones, and suits ibsim, which cuts a table off after
 * three records.
 */
int count_paths(const char *device, uint8_t number, int peer_lid)
{
	struct sa sa = { .transaction = 0 };

	open_sa(&sa, device, number);

	unsigned lids = 1u << sa.port.lmc, expected = lids * lids, found = 0;
	unsigned base = sa.port.base_lid, peer_base = peer_lid & ~(lids - 1);

	printf("lid: %u\nlmc: %u\n", base, sa.port.lmc);
	for (unsigned source = base; source < base + lids; source++) {
		for (unsigned destination = peer_base; destination < peer_base + lids; destination++) {
			bool path = has_path(&sa, source, destination);

			printf("%u -> %u: %s\n", source, destination, path ? "path" : "none");
			found += path;
		}
	}
	printf("%u of %u LID pairs have a path\n", found, expected);
	close_sa(&sa);
	return found != expected;
}
