# autoreconf && ./configure [--with-linux=DIR] [--with-o2ib=DIR] && make
AC_INIT([reject], [1.0])
AC_CONFIG_HEADERS([config.h])

KFEAT_CONFIGURE([probes.toml])
AS_IF([test "x$HAVE_O2IB" != xy], [AC_MSG_ERROR([this module needs an RDMA stack])])

# Kbuild builds beside the sources, so a separate build folder gets links to them.
AC_CONFIG_LINKS([Kbuild:Kbuild reject.c:reject.c])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
