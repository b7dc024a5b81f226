/* Written for Linux 6.1. The comments say what 6.12 breaks. */
#include <linux/device.h>
#include <linux/mempool.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/semaphore.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <asm/unaligned.h> /* drift: vanished asm/unaligned.h */

static DEFINE_SEMAPHORE(semaphore); /* drift: arity DEFINE_SEMAPHORE */

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.iterate = NULL, /* drift: vanished struct file_operations.iterate */
};

long drifting(struct vm_area_struct *vma, struct page **pages, char *name)
{
	class_create(THIS_MODULE, name); /* drift: arity class_create */
	strlcpy(name, "demo", 5); /* drift: vanished strlcpy */
	vma->vm_flags |= VM_IO; /* drift: type struct vm_area_struct.vm_flags */
	name[0] = MAX_ORDER; /* drift: vanished MAX_ORDER */
	return get_user_pages(0, 1, 0, pages, NULL); /* drift: arity get_user_pages */
}

void steady(struct vm_area_struct *vma, struct mutex *lock)
{
	void *memory = kmalloc(8, GFP_KERNEL);

	kfree(krealloc(memory, 16, GFP_KERNEL));
	kfree(kzalloc(8, GFP_KERNEL));
	kfree(kcalloc(2, 8, GFP_KERNEL));
	kfree(kmemdup(&operations, 8, GFP_KERNEL));
	kvfree(kvzalloc(8, GFP_KERNEL));
	vfree(vmalloc(PAGE_SIZE));
	__free_pages(alloc_pages(GFP_KERNEL, 0), 0);
	mempool_destroy(mempool_create(1, mempool_kmalloc, mempool_kfree, NULL));
	mutex_lock(lock);
	pr_info("%lu\n", min(vma->vm_start, vma->vm_end));
#ifdef HAVE_VM_FLAGS_SET
	vm_flags_set(vma, VM_IO);
#else
	vma->vm_flags |= VM_IO;
#endif
}

MODULE_LICENSE("GPL");
