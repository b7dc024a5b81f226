dnl The check macros of Lustre and OpenZFS, and one of a project's own, with plain builds behind
dnl them. $LINUX_OBJ is the kernel.

dnl TOY_WRITE(FOLDER, PROGRAM, FLAGS)
AC_DEFUN([TOY_WRITE], [
rm -rf $1 && mkdir $1
echo "obj-m := m.o" >$1/Kbuild
echo "ccflags-y := $3" >>$1/Kbuild
cat confdefs.h - >$1/m.c <<END
$2
END
])
dnl TOY_MAKE(FOLDER, GOAL)
AC_DEFUN([TOY_MAKE], [make -C $LINUX_OBJ M=$PWD/$1 $2 >$1/log 2>&1])

m4_define([LB_LANG_PROGRAM], [
#include <linux/kernel.h>
#include <linux/module.h>
$1
int main(void)
{
$2
;
return 0;
}
MODULE_LICENSE("GPL");])
AC_DEFUN([LB2_LINUX_TEST_SRC], [
TOY_WRITE([$1], [LB_LANG_PROGRAM([[$2]], [[$3]])], [$4])
TOY_MAKE([$1], [m.o])
])
AC_DEFUN([LB2_MSG_LINUX_TEST_RESULT], [
test -d $2 || AC_MSG_ERROR([no source for $2])
AS_IF([test -f $2/m.o], [lb_cv_test_$2=yes], [lb_cv_test_$2=no])
AS_IF([test $lb_cv_test_$2 = yes], [$3], [$4])
])
AC_DEFUN([LB_CHECK_COMPILE], [
TOY_WRITE([serial], [LB_LANG_PROGRAM([[$3]], [[$4]])], [$EXTRA_KCFLAGS])
AS_IF([TOY_MAKE([serial], [m.o])], [lb_cv_compile_$2=yes], [lb_cv_compile_$2=no])
AS_IF([test $lb_cv_compile_$2 = yes], [$5], [$6])
])
AC_DEFUN([LB_CHECK_EXPORT], [AS_IF([grep -qw $1 $LINUX_OBJ/Module.symvers], [$3], [$4])])
AC_DEFUN([LB_CHECK_CONFIG], [AS_IF([grep -qx CONFIG_$1=y $LINUX_OBJ/.config], [$2], [$3])])
AC_DEFUN([LB2_SRC_CHECK_CONFIG], [grep -x CONFIG_$1=y $LINUX_OBJ/.config >option_$1])
AC_DEFUN([LB2_TEST_CHECK_CONFIG], [
test -f option_$1 || AC_MSG_ERROR([no source for CONFIG_$1])
AS_IF([test -s option_$1], [$2], [$3])
])

m4_define([ZFS_LINUX_TEST_PROGRAM], [
#include <linux/module.h>
$1
int main(void)
{
$2
;
return 0;
}
MODULE_LICENSE($3);])
AC_DEFUN([ZFS_LINUX_TEST_SRC], [
TOY_WRITE([$1], [ZFS_LINUX_TEST_PROGRAM([[$2]], [[$3]], [["GPL"]])], [-Werror $4])
toy_batch="$toy_batch $1"
])
AC_DEFUN([ZFS_LINUX_TEST_COMPILE_ALL], [
test -n "$toy_batch" || AC_MSG_ERROR([nothing to compile])
for toy_folder in $toy_batch; do
  TOY_MAKE([$toy_folder], [modules])
done
toy_batch=
])
AC_DEFUN([ZFS_LINUX_TEST_RESULT], [
test -f $1/log || AC_MSG_ERROR([$1 was not compiled])
AS_IF([test -f $1/m.ko], [$2], [$3])
])
AC_DEFUN([ZFS_LINUX_TEST_ERROR], [AC_MSG_ERROR([
	*** No known form of $1.])])

AC_DEFUN([TOY_TRY], [
rm -rf own && mkdir own
echo "obj-m := m.o" >own/Kbuild
cat >own/m.c <<END
#include <linux/module.h>
$1
int main(void) { $2; return 0; }
END
AS_IF([make -C $LINUX_OBJ M=$PWD/own m.o >own/log 2>&1], [$3], [$4])
])
