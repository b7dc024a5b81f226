#ifndef LINUX_MM_H
#define LINUX_MM_H

#define HAVE_ARCH_PICK_MMAP_LAYOUT 1

struct page;
struct vm_area_struct;

long get_user_pages(long start, long count, int flags, struct page **pages, struct vm_area_struct **vmas); /* older */
long get_user_pages(long start, long count, int flags, struct page **pages); /* newer */
void vm_flags_set(struct vm_area_struct *vma, unsigned long flags); /* newer */

#endif
