AC_INIT([toy], [1])
AC_CONFIG_HEADERS([config.h])
m4_include([config/build.m4])
m4_include([config/checks.m4])
TOY_SOURCES
TOY_RESULTS
AC_OUTPUT
