#include <linux/module.h>
#include <rdma/demo.h>
#include <rdma/demo_legacy.h> /* drift: vanished rdma/demo_legacy.h */

#include "compat.h"

static int demo_helper(void) /* drift: collides demo_helper */
{
	return 0;
}

static DEMO_DEFINE(counter); /* drift: vanished DEMO_DEFINE */
int table __demo_data; /* drift: vanished __demo_data */

struct demo_queue queue = {
	.poll = NULL, /* drift: type struct demo_queue.poll */
	.flags = 1,
};

int drifting(demo_range_t *range)
{
	int sum = queue.depth; /* drift: vanished struct demo_queue.depth */

	sum += range->high; /* drift: vanished demo_range_t.high */
	sum += queue.ring->head; /* drift: moved struct demo_ring */
	sum += queue.ex.key; /* drift: vanished struct demo_queue.ex.key */
	sum += DEMO_LIMIT; /* drift: vanished DEMO_LIMIT */
	sum += DEMO_BUSY; /* drift: vanished DEMO_BUSY */
	sum += demo_pair(1, 2); /* drift: arity demo_pair */
	sum += demo_arity(1); /* drift: arity demo_arity */
	sum += demo_retyped(1); /* drift: type demo_retyped */
	sum += demo_moved(); /* drift: moved demo_moved */
	sum += demo_unexported(); /* drift: export demo_unexported */
	sum += demo_gpl(); /* drift: export demo_gpl */
	return sum + compat_used();
}

struct own {
	int spare;
};

/* Neither a comment nor a string uses demo_unused(). */
int steady(struct demo_other *other, struct own *own, demo_range_t *range)
{
	int demo_level = sizeof("demo_unused()");

	demo_level += other->depth + own->spare + range->low + queue.flags + queue.ex.tag;
	demo_level += demo_same(DEMO_IDLE) + demo_sum(1, 2) + demo_wrapped(1);
#if 0
	demo_unused();
#endif
	return demo_level + compat_guarded(1) + demo_replaced();
}

MODULE_LICENSE("Proprietary");
