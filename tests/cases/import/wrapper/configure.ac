AC_INIT([toy], [1])
AC_DEFUN([TRY_KERNEL], [
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[$2]], [[$3]])], [$4], [$5])
])
TRY_KERNEL([a name of linux/module.h], [#include <linux/types.h>], [return sizeof(struct module);],
  [AC_DEFINE([HAVE_MODULE], [1], [without its header])])
TRY_KERNEL([brackets], [#include <linux/types.h>], [u8 a[2] = {}; return a[1];],
  [AC_DEFINE([HAVE_U8])], [AC_MSG_ERROR([no u8])])
TRY_KERNEL([a warning], [], [int unused;], [AC_DEFINE([HAVE_UNUSED])])
AC_OUTPUT
