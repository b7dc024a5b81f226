#include <linux/types.h>
#include <rdma/demo_base.h>

#define DEMO_LIMIT 4
#define DEMO_DEFINE(name) int name
#define __demo_data
#define demo_pair(a, b) ((a) + (b))
#define demo_sum(a, b) ((a) + (b))

enum demo_state { DEMO_IDLE, DEMO_BUSY };

struct demo_queue {
	int depth;
	int flags;
	int spare;
	int (*poll)(struct demo_queue *queue);
	struct demo_ring *ring;
	union {
		int key;
		int tag;
	} ex;
};

struct demo_other {
	int depth;
};

typedef struct {
	int low;
	int high;
} demo_range_t;

extern int demo_level;

int demo_same(unsigned int count);
int demo_arity(int count);
int demo_retyped(int count);
int demo_gone(void);
int demo_unused(void);
int demo_moved(void);
int demo_unexported(void);
int demo_gpl(void);
int demo_wrapped(int size);
int demo_guarded(int count);
#define demo_replaced() 0
