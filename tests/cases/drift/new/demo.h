#include <linux/types.h>

int demo_same(const u32 renamed);
int demo_arity(int count, int flags);
int demo_retyped(long *count);
int demo_unexported(void);
int demo_gpl(void);
int demo_guarded(int count, int flags);
int demo_helper(int value);

/* The prototype is stale: calls reach demo_wrapped_node(). */
int demo_wrapped(int size);
int demo_wrapped_node(int size, int node);
#define demo_wrapped(size) demo_wrapped_node(size, DEMO_IDLE)

#define demo_pair(a) (a)
#define demo_sum(x, y) ((y) + (x))

enum demo_state { DEMO_IDLE = 1 };

struct demo_other {
	int added;
	int depth;
};

struct demo_queue {
	union {
		int flags;
	};
	int (*poll)(struct demo_queue *queue, int budget);
	struct demo_ring *ring;
	union {
		int tag;
	} ex;
};

typedef struct {
	int low;
} demo_range_t;
