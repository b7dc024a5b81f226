#ifndef LINUX_DEVICE_CLASS_H
#define LINUX_DEVICE_CLASS_H

struct module;

struct class {
	const char *name;
	struct module *owner; /* older */
};

struct class *class_create(struct module *owner, const char *name); /* older */
struct class *class_create(const char *name); /* newer */

#endif
