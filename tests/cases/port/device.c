#include "tally.h"

#if KERNEL_VERSION(6, 12, 0) <= LINUX_VERSION_CODE
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

static u8 count[5];

static int tally_open(struct inode *inode, struct file *file)
{
	put_unaligned_le32(get_unaligned_le32(count + 1) + 1, count + 1);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(3, 9, 0)
	WARN_ON(file_inode(file) != inode);
#else
	WARN_ON(file->f_dentry->d_inode != inode);
#endif
	return 0;
}

static int tally_mmap(struct file *file, struct vm_area_struct *vma)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0) || (defined(RHEL_MAJOR) && RHEL_MAJOR > 9)
	vm_flags_set(vma, VM_DONTEXPAND);
#else
	vma->vm_flags |= VM_DONTEXPAND;
#endif
	return -ENODEV;
}

const struct file_operations tally_operations = {
	.owner = THIS_MODULE,
	.open = tally_open,
	.mmap = tally_mmap,
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	.llseek = no_llseek,
#endif
};
