dnl OpenZFS's macro names, with a plain serial build behind them. $LINUX_OBJ is the kernel.
AC_DEFUN([TOY_BUILD], [
mkdir -p $1
echo 'obj-m := m.o' >$1/Kbuild
echo 'ccflags-y := -Werror $4' >>$1/Kbuild
cat confdefs.h - >$1/m.c <<END
#include <linux/module.h>
$2
int main(void) { $3; return 0; }
MODULE_LICENSE($5);
END
make -C $LINUX_OBJ M=$PWD/$1 modules CONFIG_DEBUG_INFO_BTF_MODULES= >$1/log 2>&1
])
AC_DEFUN([ZFS_LINUX_TEST_SRC], [
TOY_BUILD([$1], [[$2]], [[$3]], [$4], ["GPL"])
m4_ifval([$5], [TOY_BUILD([$1_license], [[$2]], [[$3]], [$4], [$5])])
])
AC_DEFUN([ZFS_LINUX_TEST_RESULT], [AS_IF([test -f $1/m.ko], [$2], [$3])])
AC_DEFUN([ZFS_LINUX_TEST_ERROR], [AC_MSG_ERROR([no $1])])
AC_DEFUN([ZFS_CHECK_SYMBOL_EXPORT], [AS_IF([grep -qw $1 $LINUX_OBJ/Module.symvers], [$3], [$4])])
