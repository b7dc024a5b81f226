#ifndef LINUX_PUMP_H
#define LINUX_PUMP_H

typedef unsigned short __le16;
struct tank;
struct page;
struct folio;

#define FLOW_UP 1
#define PUMP_UP FLOW_UP
#define PUMP_F_FAST 1
#define PUMP_F_NOISY 2
#define PUMP_F_SLOW 4
#define PUMP_F_IO_STAT 8

struct pump_motor { int rpm; };
struct pump_line { struct tank *l_tank; };
struct pump_limits { int min_rate; };
struct pump_label { const char *text; };

struct pump {
	int id;
	__le16 apptag;
	__le16 appmask;
	int users;
	long state;
	unsigned long flags;
	struct tank *p_tank;
	int depth;
	struct { long sec, nsec; } stamp;
	struct pump_limits limits;
	int max_rate;
	long serial_number;
	void *data;
	int magic;
	char name[8];
	char read_only;
	void *list;
};

struct pump_ops {
	int (*readpage)(struct pump *pump, struct page *page);
	int (*start)(struct pump *pump, int id);
	int (*start_new)(struct pump *pump);
};

struct pump_stats { long sent; long lost; long late; };

#define pump_is_running(pump) ((pump)->state == FLOW_UP)
#define pump_set_name(pump, text) pump_copy((pump)->name, text)

int pump_prepare_flow(struct pump *pump, int rate, long limit);
void pump_stop(struct pump *pump);
#define pump_halt(pump) pump_stop(pump)
int test_bit(int bit, unsigned long *flags);
static inline int pump_is_idle(struct pump *pump)
{
	return test_bit(PUMP_F_SLOW, &pump->flags);
}
int valve_pick(void);
/* This is deprecated; use valve_pick() instead. */
int pump_random(int seed);
long pump_safe_transfer(char *to, const char *from);
int pump_copy(char *to, const char *from);
int folio_pumped(struct folio *folio);
int page_pumped(struct page *page);
void pump_open(struct pump *pump);
void pump_drain_all(struct pump *pump);
void pump_close(struct pump *pump);
void pump_lock_motor(struct pump *pump);
void pump_reset(struct pump *pump);
void pump_list(void);
void pump_set_min_rate(struct pump *pump, int rate);
void flush_and_exit(long code);

#endif
