#include "tally.h"

static struct class *tally_class;

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
static char *tally_devnode(struct device *dev, umode_t *mode);
#else
static char *tally_devnode(const struct device *dev, umode_t *mode);
#endif

static int __init tally_init(void)
{
	tally_class = tally_class_create("tally");
	if (IS_ERR(tally_class))
		return PTR_ERR(tally_class);
	tally_class->devnode = tally_devnode;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
	pr_info("tally: a class without an owner\n");
#else
	pr_info("tally: a class with an owner\n");
#endif
	return register_chrdev(0, "tally", &tally_operations) < 0 ? -EIO : 0;
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
static char *tally_devnode(struct device *dev, umode_t *mode)
#else
static char *tally_devnode(const struct device *dev, umode_t *mode)
#endif
{
	return NULL;
}

module_init(tally_init);
MODULE_DESCRIPTION("Counts");
MODULE_LICENSE("GPL");
