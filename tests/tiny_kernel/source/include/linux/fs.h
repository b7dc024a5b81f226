#ifndef LINUX_FS_H
#define LINUX_FS_H

struct file;

struct file_operations {
	int (*iterate)(struct file *file); /* older */
	int (*iterate_shared)(struct file *file);
};

#endif
