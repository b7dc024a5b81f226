// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The second of the chain. It needs owner.ko, and uses no GPL-only symbol. */
#include <linux/module.h>

extern int own_entry;

int *mid_entry = &own_entry;
EXPORT_SYMBOL(mid_entry);

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
