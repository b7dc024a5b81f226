#ifndef LINUX_SLAB_H
#define LINUX_SLAB_H

#define GFP_KERNEL 0xcc0u

void kfree(const void *memory);

#endif
