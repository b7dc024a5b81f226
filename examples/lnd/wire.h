/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The protocol.
 *
 *	client				server
 *	connect, with a hello	->
 *				<-	accept, or reject with a hello
 *	request			->
 *				<-	RDMA read of the pattern
 *				<-	RDMA write of its complement
 *				<-	reply
 *	disconnect		->
 */
#ifndef LND_WIRE_H
#define LND_WIRE_H

#include <linux/types.h>

#define LND_MAGIC	0x6c6e6421
#define LND_PROTOCOL	1
#define LND_MAX_BULK	(256U * 1024)

enum lnd_status {
	LND_OK,
	LND_WRONG_MAGIC,
	LND_WRONG_VERSION,
	LND_BUSY,
	LND_BAD_REQUEST,
	LND_BAD_DATA,
};

/* The connection manager's private data. No version may change its layout. */
struct lnd_hello {
	__be32 magic;
	__be16 version;
	__be16 status;
};

struct lnd_request {
	__be64 address;
	__be32 rkey;
	__be32 size;
	__be32 seed;
	__be32 reserved;
};

struct lnd_reply {
	__be32 status;
};

/* The top byte of a multiplicative hash, so that no two pages are alike. */
static inline u8 lnd_pattern(u32 seed, u32 offset)
{
	return ((seed + offset) * 0x9e3779b1U) >> 24;
}

#endif /* LND_WIRE_H */
