#ifndef LINUX_PUMP_H
#define LINUX_PUMP_H

typedef unsigned short __le16;
struct tank;
struct page;
struct folio;

#define FEAT_IO_STAT 1
#define PUMP_READ_ONLY 2
#define FLOW_UP 1
#define PUMP_F_FAST 1
#define PUMP_F_SEALED 2
#define PUMP_F_SLOW 4

struct pump_line { struct tank *l_tank; };
struct pump_limits { int min_rate; int max_rate; };
struct pump_label { const char *text; long serial_number; };

struct pump {
	int id;
	__le16 lbat;
	__le16 lbatm;
	int users;
	unsigned int __state;
	unsigned long flags;
	struct pump_line *p_line;
	int depth;
	long stamp_sec;
	long stamp_nsec;
	struct pump_limits limits;
	void *data;
	int colour;
	char name[8];
};

struct pump_ops {
	int (*read_folio)(struct pump *pump, struct folio *folio);
	int (*start)(struct pump *pump);
};

struct pump_counters { long sent; long lost; long late; };

#define pump_is_running(pump) ((pump)->__state == FLOW_UP)
#define pump_set_name(pump, text) pump_safe_transfer((pump)->name, text)

int pump_begin_flow(struct pump *pump, int rate, long limit);
void pump_stop(struct pump *pump);
int test_bit(int bit, unsigned long *flags);
int valve_pick(void);
long pump_safe_transfer(char *to, const char *from);
int folio_pumped(struct folio *folio);
long pump_get_stamp(const struct pump *pump);
void pump_open(struct pump *pump);
void pump_prime(struct pump *pump);
void pump_close(struct pump *pump);
void pump_lock_left_motor(struct pump *pump);
void pump_lock_right_motor(struct pump *pump);
void pump_reset(struct pump *pump);
void pump_list(void);

#endif
