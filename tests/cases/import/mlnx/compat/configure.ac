AC_INIT([toy], [1])
ERROR_FLAGS="-Werror -Wno-unused-variable"
TOY_CASES
AC_OUTPUT
