// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The first of a chain of three modules. It needs no other. */
#include <linux/module.h>

int own_entry = 1;
EXPORT_SYMBOL(own_entry);

/* No module imports this, so that a test may have another export it too. */
int own_spare = 1;
EXPORT_SYMBOL(own_spare);

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
