# kfeat.m4: ask a kernel or an OFED what it offers, with kfeat.    -*- Autoconf -*-
# SPDX-License-Identifier: Apache-2.0
# serial 3

# KFEAT_CONFIGURE([PACKS], [ARGUMENTS])
# -------------------------------------
# Adds --with-linux, --with-linux-obj and --with-o2ib, and runs the project's kfeat-configure, or else
# "kfeat configure", in the top build folder. PACKS are built-in packs, or paths relative to $srcdir;
# ARGUMENTS are passed on. It may be called under a condition.
#
# The answers go into the first of AC_CONFIG_HEADERS. Each yes is afterwards a shell variable, and a
# macro in confdefs.h. Substitutes KFEAT_RELEASE, KFEAT_LINUX_OBJ, KFEAT_MAKE_ARGS, KFEAT_O2IB,
# KFEAT_CPPFLAGS and KFEAT_SYMVERS.
AC_DEFUN([KFEAT_CONFIGURE],
[AC_PREREQ([2.69])dnl
m4_pattern_forbid([^KFEAT_CONFIGURE$])dnl
AC_ARG_VAR([KFEAT], [the kfeat program, or no])dnl
AC_ARG_VAR([KFEAT_FLAGS], [more arguments for kfeat configure, such as the kernel's CC=gcc-12])dnl
AC_CONFIG_COMMANDS_PRE([_KFEAT_OPTIONS])dnl
AS_IF([test "x$KFEAT" != xno], [AC_PATH_PROG([KFEAT], [kfeat], [no])])
_KFEAT_FIND_SCRIPT
_KFEAT_FUNCTIONS

# A subshell keeps the arguments and the exports from the rest of configure.
(
  eval "set x $KFEAT_FLAGS"
  set "$[]@" $2 -o .
  shift
  _KFEAT_PASS_ON([linux], [linux])
  _KFEAT_PASS_ON([linux-obj], [linux_obj])
  _KFEAT_PASS_ON([o2ib], [o2ib])
  test "x$silent" != xyes || set -- "$[]@" --quiet
  # Only kfeat can tell whether the source has come to use a probe that "export --used-by" left out.
  m4_ifnblank([$1],
    [test "x$KFEAT" = xno || ! grep '^@%:@ used-by:' "$kfeat_script" >/dev/null 2>&1 || kfeat_script=])
  if test -n "$kfeat_script"; then
    kfeat_unfit=`kfeat_compare_packs m4_normalize([$1])`
    test -n "$kfeat_unfit" || kfeat_try_script 'm4_ifnblank([$1], [named])' "$[]@"
    test "x$KFEAT" != xno || AC_MSG_ERROR([$kfeat_script $kfeat_unfit
fix: install kfeat, or run "kfeat export" again where there is one], [2])
    AC_MSG_WARN([$kfeat_script $kfeat_unfit, so $KFEAT is run in its place])
  fi
  test "x$KFEAT" != xno ||
    AC_MSG_ERROR([kfeat was not found, nor a kfeat-configure: install it, or set KFEAT=PROGRAM])
  for kfeat_pack in '' m4_normalize([$1]); do
    kfeat_locate_pack
    test -z "$kfeat_pack" || set -- "$[]@" "--probes=$kfeat_pack"
  done
  AS_ECHO(["$as_me: running $KFEAT configure $[]*"]) >&AS_MESSAGE_LOG_FD
  # These are for user-space probes. Kbuild, and so kfeat, does not take them from the environment.
  export CC CFLAGS CPPFLAGS LDFLAGS
  exec "$KFEAT" configure "$[]@"
)
kfeat_status=$?
AS_IF([test $kfeat_status -ne 0],
  [AC_MSG_ERROR([kfeat configure failed; its message is above], [$kfeat_status])])

. ./kfeat.sh
# Later checks get the answers alone. A fallback may need the kernel's headers.
awk -F '[[= ]]' 'NR == FNR { if (/^[[^ ]]*=/) yes[[$ 1]] = 1; next }
  $ 1 == "@%:@define" && yes[[$ 2]]-- == 1' kfeat.sh kfeat_config.h >>confdefs.h ||
  AC_MSG_ERROR([could not add kfeat's answers to confdefs.h])
AC_SUBST([KFEAT_RELEASE])dnl
AC_SUBST([KFEAT_LINUX_OBJ])dnl
AC_SUBST([KFEAT_MAKE_ARGS])dnl
AC_SUBST([KFEAT_O2IB])dnl
AC_SUBST([KFEAT_CPPFLAGS])dnl
AC_SUBST([KFEAT_SYMVERS])dnl
_KFEAT_JOIN_HEADER
])

# _KFEAT_OPTIONS
# --------------
# Declares those of the options that the project has not, which is known only at AC_OUTPUT.
m4_define([_KFEAT_OPTIONS],
[_KFEAT_OPTION([linux], [linux], [DIR|RELEASE], [the kernel (default: the running one)])
_KFEAT_OPTION([linux-obj], [linux_obj], [DIR], [its object tree, if it was built with O=])
_KFEAT_OPTION([o2ib], [o2ib], [STACK], [auto (default), yes, kernel, no, or an OFED's folder])])

# _KFEAT_OPTION(NAME, SHELL-NAME, VALUE, HELP)
m4_define([_KFEAT_OPTION],
[m4_if(m4_bregexp(m4_ifdef([_AC_USER_OPTS], [m4_defn([_AC_USER_OPTS])]), [^with_$2$]), [-1],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=$3], [$4])])m4_divert_text([DEFAULTS], [kfeat_declared_$2=yes])],
  [m4_divert_text([DEFAULTS], [kfeat_declared_$2=no])])])

# _KFEAT_PASS_ON(NAME, SHELL-NAME)
# --------------------------------
# Adds the user's --with-NAME to the arguments. A project that declares the option has read it already,
# so what that project passes in ARGUMENTS stands.
m4_define([_KFEAT_PASS_ON],
[AS_CASE(["$kfeat_declared_$2 $[]* "],
    [no*" --with-$1"[[=\ ]]* | no*" --without-$1 "*], [],
    [AS_CASE(["$1=$with_$2"],
      [$1= | linux=yes], [],
      [linux=no], [AC_MSG_ERROR([--without-linux leaves no kernel to probe], [2])],
      [set -- "$[]@" "--with-$1=$with_$2"])])])

# _KFEAT_FIND_SCRIPT
# ------------------
# Sets $kfeat_script. Autoconf has no macro that names the auxiliary folder, and sets $ac_aux_dir only if
# it needs a file from there, so the name is read from configure.ac.
#
# Automake ships the source of every link, and so the script. The link itself is never made.
m4_define([_KFEAT_FIND_SCRIPT],
[m4_define([_kfeat_aux], m4_esyscmd_s(
  [sed -n 's/^[ 	]*AC_CONFIG_AUX_DIR(\[*\([-+./_[:alnum:]]*\)\]*).*/\1/p' configure.ac 2>/dev/null]))dnl
m4_define([_kfeat_shipped], m4_esyscmd_s([for file in kfeat-configure ./]m4_defn([_kfeat_aux])[/kfeat-configure; do
  if test -f $file; then echo "$file" | sed 's|^\./||'; break; fi; done]))dnl
kfeat_script=
for kfeat_folder in "$srcdir" "$srcdir/m4_defn([_kfeat_aux])" "${ac_aux_dir:-$srcdir}"; do
  if test -f "$kfeat_folder/kfeat-configure"; then
    kfeat_script=${kfeat_folder%/}/kfeat-configure
    break
  fi
done
m4_ifset([_kfeat_shipped],
  [if false; then
  AC_CONFIG_LINKS([.kfeat-configure:]m4_defn([_kfeat_shipped]))
fi],
  [test -z "$kfeat_script" || test -z "$am__api_version" ||
  AC_MSG_WARN([to have "make dist" ship $kfeat_script, run "autoreconf --force"])])])

# _KFEAT_FUNCTIONS
# ----------------
# The shell functions that decide whether the script gives what kfeat would.
m4_define([_KFEAT_FUNCTIONS],
[[kfeat_locate_pack() {
  case $kfeat_pack in /*) ;; */* | *.*) kfeat_pack=$srcdir/$kfeat_pack ;; esac
}

# Prints what the script's "pack" line would hold for this file, unless a header that it reads has changed.
kfeat_describe_file() {
  kfeat_sum=`sha256sum <"$][1" | sed 's/ .*//'`
  sed -n "s/^# reads: $kfeat_sum //p" "$kfeat_script" | while read -r kfeat_header_sum kfeat_name; do
    kfeat_name=`dirname "$][1"`/$kfeat_name
    test ! -f "$kfeat_name" || test "`sha256sum <"$kfeat_name"`" = "$kfeat_header_sum  -" || echo changed
  done
  echo "$kfeat_sum"
}

# Prints why the script is not that of these packs. A tarball may leave out a pack that its script holds.
kfeat_compare_packs() {
  test $][# -gt 0 || return 0
  for kfeat_pack; do
    kfeat_locate_pack
    case $kfeat_pack in */*) ;; *) echo "$kfeat_pack"; continue ;; esac
    if test -d "$kfeat_pack"; then
      for kfeat_file in "$kfeat_pack"/*.[Tt][Oo][Mm][Ll] "$kfeat_pack"/*.[Cc]; do
        test ! -f "$kfeat_file" || test "$kfeat_file" = "$kfeat_pack/kfeat.toml" || kfeat_describe_file "$kfeat_file"
      done
    elif test -f "$kfeat_pack"; then
      kfeat_describe_file "$kfeat_pack"
    else
      echo '(absent)'
    fi
  done >conftest.packs
  sed -n 's/^# pack: //p' "$kfeat_script" | awk '
    NR == FNR { if ($ 0 == "(absent)") absent++; else named[$ 0] = 1; next }
    { held[$ 0] = 1; if (!($ 0 in named)) { if (absent && length($ 0) == 64) unseen++; else differ = 1 } }
    END { for (pack in named) if (!(pack in held)) differ = 1; exit differ || unseen < absent }' conftest.packs - ||
    echo "is out of date, or was exported from other packs than $][*"
  rm -f conftest.packs
}

# kfeat_try_script NAMED ARGUMENT...: runs the script in this shell's place, or else sets $kfeat_unfit.
kfeat_try_script() {
  kfeat_named=$][1 kfeat_skip=
  shift
  # --used-by had its effect at export.
  for kfeat_word; do
    shift
    case $kfeat_skip$kfeat_word in
      --used-by) kfeat_skip=--used-by= ;;
      --used-by=*) kfeat_skip= ;;
      *) set -- "$][@" "$kfeat_word" ;;
    esac
  done
  if test -f kfeat.toml; then
    kfeat_unfit="does not read the target or the templates in kfeat.toml"
    grep -E '^[^#[:alpha:]]*(with|o2ib-errata|no-symvers|modules-root|sysroot|make|template)' kfeat.toml >/dev/null &&
      return
  elif test -n "$kfeat_named"; then
    # As with kfeat, there is no prefix unless the call gives one.
    set -- --prefix= "$][@"
  fi
  if kfeat_unfit=`$SHELL "$kfeat_script" "$][@" --version 2>&1`; then
    ]AS_ECHO(["$as_me: running $kfeat_script $[]*"]) >&AS_MESSAGE_LOG_FD[
    export KFEAT
    exec $SHELL "$kfeat_script" "$][@"
  fi
  kfeat_unfit="refuses its arguments (`printf '%s\n' "$kfeat_unfit" | sed 1q`)"
}]])

# _KFEAT_JOIN_HEADER
# ------------------
# AC_DEFINE needs every name when autoheader runs, and would drop a probe that a pack gained later.
# So the whole of kfeat's header is copied in, with its fallbacks and its guard. The #include that it
# replaces keeps the header right after a "config.status config.h", which runs no commands.
# If configure passed KFEAT_CONFIGURE by, there is no header to include.
m4_define([_KFEAT_JOIN_HEADER],
[AC_DEFINE([KFEAT_HAS_RUN], [1], [Defined unless configure passed over the kernel's probes.])dnl
AH_BOTTOM([#ifdef KFEAT_HAS_RUN
#include "kfeat_config.h"
#endif])dnl
AC_CONFIG_COMMANDS([kfeat],
[if test -f "$kfeat_header" && ! grep 'Generated by kfeat' "$kfeat_header" >/dev/null; then
  sed '/^#include "kfeat_config\.h"$/d' "$kfeat_header" >"$ac_tmp/kfeat.h" &&
    cat kfeat_config.h >>"$ac_tmp/kfeat.h" &&
    mv -f "$ac_tmp/kfeat.h" "$kfeat_header" || AC_MSG_ERROR([could not write $kfeat_header])
  # An unchanged header keeps its time, so that nothing is rebuilt.
  if cmp -s "$kfeat_header" kfeat_joined.h; then
    touch -r kfeat_joined.h "$kfeat_header"
  else
    cp -p "$kfeat_header" kfeat_joined.h
  fi
fi],
[kfeat_header='`echo $ac_config_headers | sed 's/[[ :]].*//'`'])])
