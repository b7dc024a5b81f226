#ifndef LINUX_SCHED_H
#define LINUX_SCHED_H

void schedule(void);

#endif
