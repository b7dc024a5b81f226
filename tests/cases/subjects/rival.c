// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Like owner.ko, but where the kernel can, it reserves its export for the modules that it names. */
#include <linux/module.h>

int riv_entry = 1;
#ifdef EXPORT_SYMBOL_FOR_MODULES
EXPORT_SYMBOL_FOR_MODULES(riv_entry, "pair,kin-*");
#else
EXPORT_SYMBOL(riv_entry);
#endif

/* No module imports this. A test may give it any name that sorts before riv_entry. */
int any_spare = 1;
EXPORT_SYMBOL(any_spare);

MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
