AC_DEFUN([MLNX_RDMA_TEST_CASE], [
cat >$1.c <<'END'
#include <linux/module.h>
MODULE_LICENSE("GPL");
$3
static int __maybe_unused toy(void) {
$4
return 0;
}
END
])

AC_DEFUN([TOY_CASES], [
	MLNX_RDMA_TEST_CASE(HAVE_BIG_FRAME, [nothing is generated for it], [], [
		char big[[65536]];
		/* it's not $expanded, nor `run` */
		printk("%p", big);
	])
	MLNX_RDMA_TEST_CASE(HAVE_WARNING, [other warnings decide], [], [
		printk("%s", 1);
	])
	MLNX_RDMA_TEST_CASE(HAVE_FILEATTR, [a header that does not stand alone], [
		#include <linux/fileattr.h>
	], [])
	LB_CHECK_SYMBOL_EXPORT([kfree], [mm/slab.c], [AC_DEFINE(HAVE_KFREE_EXPORTED, 1, [kfree])], [])
])
