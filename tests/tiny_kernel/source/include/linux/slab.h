#ifndef LINUX_SLAB_H
#define LINUX_SLAB_H

void kfree(const void *memory);

#endif
