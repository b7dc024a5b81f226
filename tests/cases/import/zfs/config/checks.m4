AC_DEFUN([TOY_SOURCES], [
	ZFS_LINUX_TEST_SRC([warns], [
		#include <linux/workqueue.h>
	], [
		int unused[2];
	])
	ZFS_LINUX_TEST_SRC([flush], [
		#include <linux/workqueue.h>
	], [
		int unused[2];
		flush_work(NULL)
	], [-Wno-unused-variable], ["CDDL"])
])

AC_DEFUN([TOY_RESULTS], [
	AC_MSG_CHECKING([whether warnings pass])
	ZFS_LINUX_TEST_RESULT([warns], [
		AC_DEFINE(HAVE_WARNINGS, 1, [an unused variable is "fine"])
	], [
		ZFS_LINUX_TEST_RESULT([flush], [
			AC_DEFINE(HAVE_FLUSH, 1, [flush_work() exists])
			ZFS_LINUX_TEST_RESULT([flush_license], [], [
				AC_DEFINE(HAVE_FLUSH_GPL_ONLY, 1, [it is GPL-only])
			])
		], [
			ZFS_LINUX_TEST_ERROR([flush_work])
		])
	])
	ZFS_CHECK_SYMBOL_EXPORT([kfree], [mm/slab.c], [
		AC_DEFINE([toy_free(p)], [kfree(p)], [how to free])
	], [
		AC_DEFINE([toy_free(p)], [(void)(p)], [how to free])
	])
])
