#ifndef NET_NET_NAMESPACE_H
#define NET_NET_NAMESPACE_H

struct net {
	int ifindex;
};

#endif
