AC_DEFUN([TOY_EARLY], [
	LB2_CHECK_LINUX_HEADER_SRC([linux/list.h], [-Werror])
	LB2_CHECK_LINUX_HEADER_SRC([linux/fileattr.h], [-Werror])
	LB2_CHECK_LINUX_HEADER_RESULT([linux/list.h], [AC_DEFINE(HAVE_LIST_H, 1, [list.h])])
	LB2_CHECK_LINUX_HEADER_RESULT([linux/fileattr.h], [AC_DEFINE(HAVE_FILEATTR_H, 1, [fileattr.h])],
		[AC_DEFINE(toy_list, list_head, [the old name])])
	LB_CHECK_EXPORT([no_such_symbol], [], [], [AC_DEFINE(NEED_SYMBOL, 1, [not exported])])
	LB_CHECK_CONFIG([INFINIBAND], [AC_DEFINE(HAVE_BUILT_IN_IB, 1, [y])])
	LB_CHECK_CONFIG_IM([INFINIBAND], [AC_DEFINE(HAVE_IB, 1, [y or m])])
])

AC_DEFUN([TOY_MAIN], [
	LB2_LINUX_TEST_SRC([seen], [], [
		#if !defined(HAVE_LIST_H) || defined(HAVE_FILEATTR_H) || defined(HAVE_LATER)
		#error not so
		#endif
		return sizeof(struct toy_list);
	], [-Werror])
	LB2_LINUX_TEST_SRC([lax], [], [const int a = 0; int *p = &a; return *p;])
	LB2_LINUX_TEST_SRC([strict], [], [const int a = 0; int *p = &a; return *p;], [-Werror])
	LB2_OFED_TEST_SRC([opcode], [
		#ifdef HAVE_OFED_COMPAT_RDMA
		#undef PACKAGE_NAME
		#endif
		#include <rdma/ib_pack.h>
	], [return IB_OPCODE_RC;], [], [$EXTRA_OFED_INCLUDE])
	LB2_MSG_LINUX_TEST_RESULT([if lax], [lax], [AC_DEFINE(HAVE_LATER, 1, [lax])])
	LB2_MSG_LINUX_TEST_RESULT([if seen], [seen], [AC_DEFINE(HAVE_SEEN, 1, [sees others])])
	AS_IF([test "x$enable_server" != xno], [
		LB2_LINUX_TEST_RESULT([strict], [AC_DEFINE(HAVE_STRICT, 1, [strict])])
	])
	LB2_OFED_TEST_RESULTS([IB_OPCODE_RC exists], [opcode], [HAVE_OFED_OPCODE])
	saved="${EXTRA_KCFLAGS-}"
	EXTRA_KCFLAGS="-Werror"
	LB_CHECK_COMPILE([if unused], unused, [], [int a;], [AC_DEFINE(HAVE_UNUSED, 1, [unused])])
	EXTRA_KCFLAGS="$saved"
	LB_CHECK_COMPILE([if unused], again, [], [int a;], [AC_DEFINE(HAVE_UNUSED_AGAIN, 1, [unused])])
])

AC_DEFUN([TOY_SHELL], [
	if test "x$enable_extra" = xyes; then
		LB_CHECK_EXPORT([kfree], [], [AC_DEFINE(HAVE_EXTRA, 1, [under an option])])
	fi
	LB_CHECK_EXPORT([vfree], [], [toy_vfree=yes])
	test "$toy_vfree" = yes && AC_DEFINE(HAVE_VFREE, 1, [through a variable])
	LB_CHECK_COMPILE([if private], private, [#include <$TOY_DIR/own.h>], [],
		[AC_DEFINE(HAVE_PRIVATE, 1, [needs a variable])])
	LB_CHECK_COMPILE([if built on it], built, [], [return HAVE_PRIVATE;],
		[AC_DEFINE(HAVE_BUILT_ON_IT, 1, [sees what is not converted])])
	AC_DEFINE(TOY_DEBUG, 1, [no check at all])
])
