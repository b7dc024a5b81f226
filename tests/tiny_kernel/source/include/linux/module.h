#ifndef LINUX_MODULE_H
#define LINUX_MODULE_H

#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#define MODULE_INFO(tag, text) \
	static const char modinfo_##tag[] __attribute__((used, section(".modinfo"))) = #tag "=" text
#define MODULE_LICENSE(text) MODULE_INFO(license, text)
#define MODULE_ALIAS(text) MODULE_INFO(alias, text)
#define EXPORT_SYMBOL(name) extern typeof(name) name

struct module_memory { void *base; }; /* newer */

struct module {
	struct list_head list;
	struct module_memory mem[7]; /* newer */
};

#endif
