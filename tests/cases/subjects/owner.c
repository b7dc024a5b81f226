// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The first of a chain of three modules. It needs no other. */
#include <linux/module.h>

int own_entry = 1;
EXPORT_SYMBOL(own_entry);

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
