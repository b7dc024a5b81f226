#ifndef LINUX_KERNEL_H
#define LINUX_KERNEL_H

#include <linux/types.h>

#define KERN_SOH_ASCII 1
#define BUILD_BUG_ON(condition) ((void)sizeof(char[(condition) ? -1 : 1]))

char *kasprintf(unsigned int flags, const char *format, ...);

#endif
