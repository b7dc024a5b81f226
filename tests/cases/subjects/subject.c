// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Imports one symbol that is both GPL-only and in a namespace, and does nothing. */
#include <linux/dma-buf.h>
#include <linux/module.h>
#include <linux/version.h>

void (*subject_import)(struct dma_buf *) = dma_buf_put;

/* Nothing refers to this, so that a test may change the symbol at will. */
int subject_spare = 1;

/* The one relocation of this section names a place in the module itself. */
void *subject_pointer __attribute__((section(".pointer"))) = &subject_import;

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
MODULE_IMPORT_NS("DMA_BUF");
#elif defined(MODULE_IMPORT_NS)
MODULE_IMPORT_NS(DMA_BUF);
#endif
MODULE_DESCRIPTION("A module to spoil in various ways");
MODULE_LICENSE("Dual BSD/GPL");
