// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The last of the chain. It needs middle.ko, and uses a GPL-only symbol of the kernel. */
#include <linux/module.h>
#include <linux/sched/mm.h>

extern int *mid_entry;

void *use_entry[] = { &mid_entry, get_task_mm };
EXPORT_SYMBOL(use_entry);

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
