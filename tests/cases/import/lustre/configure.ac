AC_INIT([toy], [1])
AC_ARG_ENABLE([server], [], [], [enable_server=maybe])
AC_ARG_ENABLE([extra], [], [], [enable_extra=no])
TOY_EARLY
TOY_MAIN
TOY_SHELL
AC_OUTPUT
