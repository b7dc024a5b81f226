#ifndef LINUX_STRING_H
#define LINUX_STRING_H

#include <linux/types.h>

size_t strlcpy(char *to, const char *from, size_t size); /* older */
long strscpy(char *to, const char *from, size_t size);

#endif
