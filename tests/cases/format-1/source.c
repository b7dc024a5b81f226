#include <linux/module.h>
int level = KERN_SOH_ASCII;
