#ifndef LINUX_LIST_H
#define LINUX_LIST_H

#include <linux/types.h>

#define LIST_HEAD(name) struct list_head name = { &name, &name }

void list_add(struct list_head *entry, struct list_head *head);

#endif
