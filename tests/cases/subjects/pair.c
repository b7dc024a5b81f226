// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Needs owner.ko and rival.ko, neither of which needs the other. */
#include <linux/module.h>

extern int own_entry, riv_entry;

int *pair_imports[] = { &own_entry, &riv_entry };

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
