/* A character device that counts, with the version tests that small drivers have. */
#ifndef TALLY_H
#define TALLY_H

#include <linux/module.h>
#include <linux/version.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/mm.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#define tally_class_create(name) class_create(name)
#else /* LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0) */
#define tally_class_create(name) class_create(THIS_MODULE, name)
#endif

extern const struct file_operations tally_operations;

#endif
