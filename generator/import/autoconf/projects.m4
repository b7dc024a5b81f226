m4_divert_push([KILL])
# What the check macros of Lustre, OpenZFS and MLNX_OFED mean, in the terms of
# marks.m4. Where a project has a macro for the frame around its snippets, that
# one is used. A folder is imported only if it mentions a macro that is taken here.

m4_define([kfeat_frame], [[#include <linux/module.h>
$1
int main(void)
{
$2
;
return 0;
}
MODULE_LICENSE($3);]])

## Lustre. A check passes if its object is built.

m4_define([kfeat_lustre_frame],
[m4_ifdef([LB_LANG_PROGRAM], [m4_expand([LB_LANG_PROGRAM([[$1]], [[$2]])])],
  [kfeat_frame([#include <linux/kernel.h>
$1], [$2], ["GPL"])])])

# A result with the word module needs the .ko as well. All checks share one make -k,
# which links none of them once another has failed.
m4_define([kfeat_lustre_obstacle],
[m4_if([$1], [module],
  [[it needs its .ko, which make links only if every check of its batch compiles]])])

kfeat_take([LB2_LINUX_TEST_SRC],
[kfeat_program([$1], kfeat_lustre_frame([$2], [$3]), [$4], [shell confdefs], [$5])])
kfeat_take([LB2_MSG_LINUX_TEST_RESULT],
[kfeat_if([$2], [$3], [$4], [$1], kfeat_lustre_obstacle([$5]))])
kfeat_take([LB2_LINUX_TEST_RESULT], [LB2_MSG_LINUX_TEST_RESULT([], $@)])

kfeat_take([LB_CHECK_COMPILE],
[kfeat_program([$2], kfeat_lustre_frame([$3], [$4]), [${EXTRA_KCFLAGS-}], [shell confdefs],
  [${EXTRA_CHECK_INCLUDE-}])kfeat_if([$2], [$5], [$6], [$1])])
kfeat_take([LB_LINUX_TRY_COMPILE], [LB_CHECK_COMPILE([], [], $@)])

kfeat_take([LB_CHECK_EXPORT], [kfeat_if_question([exported], [$1], [$3], [$4])])

# Without _IM, an option that is m does not count.
kfeat_take([LB_CHECK_CONFIG], [kfeat_if_question([constant], [CONFIG_$1], [$2], [$3])])
kfeat_take([LB_CHECK_CONFIG_IM], [kfeat_if_question([kconfig], [CONFIG_$1], [$2], [$3])])
kfeat_take([LB2_SRC_CHECK_CONFIG], [kfeat_do([nothing])])
kfeat_take([LB2_SRC_CHECK_CONFIG_IM], [kfeat_do([nothing])])
kfeat_take([LB2_TEST_CHECK_CONFIG], [LB_CHECK_CONFIG($@)])
kfeat_take([LB2_TEST_CHECK_CONFIG_IM], [LB_CHECK_CONFIG_IM($@)])

kfeat_take([LB2_CHECK_LINUX_HEADER_SRC], [kfeat_question([$1], [header], [$1], [$2])])
kfeat_take([LB2_CHECK_LINUX_HEADER_RESULT], [kfeat_if([$1], [$2], [$3])])
kfeat_take([LB_CHECK_LINUX_HEADER], [kfeat_if_question([header], [$1], [$2], [$3])])

# Lustre asks both RDMA stacks, and by default builds for one. So does kfeat,
# which also supplies the stack's include path and its compat header.
kfeat_take([LB2_OFED_TEST_SRC],
[kfeat_program([$1], kfeat_lustre_frame([$2], [$3]), [$4], [shell confdefs])])
kfeat_take([LB2_OFED_TEST_RESULTS],
[kfeat_if_question([gate], [o2ib],
  [kfeat_if([$2],
    [kfeat_question([external_ofed], [header], [linux/compat-2.6.h])
     kfeat_if([external_ofed], [AC_DEFINE([$3], [1], [$1])], [AC_DEFINE([IN_KERNEL_$3], [1], [$1])],
       [the RDMA stack is an OFED, and not the kernel's own])],
    [], [$1], kfeat_lustre_obstacle([$4]))])])

## OpenZFS. A check passes if its module is built.

m4_define([kfeat_zfs_program],
[kfeat_program([$1],
  m4_ifdef([ZFS_LINUX_TEST_PROGRAM],
    [m4_expand([ZFS_LINUX_TEST_PROGRAM([[$2]], [[$3]], [[$4]])])],
    [kfeat_frame([$2], [$3], [$4])]),
  [-Werror ${FRAME_LARGER_THAN-} $5], [shell confdefs $6])])

# With KBUILD_MODPOST_WARN, the parallel checks pass without their exports.
m4_define([kfeat_zfs_link],
[m4_ifdef([ZFS_LINUX_COMPILE],
  [m4_bmatch(m4_defn([ZFS_LINUX_COMPILE]), [KBUILD_MODPOST_WARN="\$], [], [[link]])], [[link]])])

# The macro has the value of the shell variable, which comes from the file META.
m4_define([kfeat_zfs_licence],
[m4_if(m4_normalize([$1]), [ZFS_META_LICENSE], [["$ZFS_META_LICENSE"]], [[$1]])])

kfeat_take([ZFS_LINUX_TEST_SRC],
[kfeat_zfs_program([$1], [$2], [$3], ["GPL"], [$4], kfeat_zfs_link)]dnl
[m4_ifnblank([$5],
  [kfeat_zfs_program([$1_license], [$2], [$3], kfeat_zfs_licence([$5]), [$4], [link])])])
kfeat_take([ZFS_LINUX_TEST_RESULT], [kfeat_if([$1], [$2], [$3])])
kfeat_take([ZFS_CHECK_SYMBOL_EXPORT], [kfeat_if_question([exported], [$1], [$3], [$4])])
kfeat_take([ZFS_LINUX_TEST_RESULT_SYMBOL],
[kfeat_if([$1], [ZFS_CHECK_SYMBOL_EXPORT([$2], [], [$4], [$5])], [$5])])
kfeat_take([ZFS_LINUX_TEST_ERROR], [AC_MSG_ERROR([the kernel has a known form of $1])])

kfeat_take([ZFS_LINUX_TRY_COMPILE],
[kfeat_zfs_program([], [$1], [$2], ["$ZFS_META_LICENSE"], [], [link])kfeat_if([], [$3], [$4])])
kfeat_take([ZFS_LINUX_TRY_COMPILE_SYMBOL],
[ZFS_LINUX_TRY_COMPILE([$1], [$2], [ZFS_CHECK_SYMBOL_EXPORT([$3], [], [$5], [$6])], [$6])])
kfeat_take([ZFS_LINUX_TRY_COMPILE_HEADER],
[kfeat_do([refuse], [], [it writes a header of its own for the kernel to include])]dnl
[kfeat_if([], [$3], [$4])])

## MLNX_OFED. A check passes if its object is built. Only names with HAVE_ are defined.

kfeat_take([MLNX_RDMA_TEST_CASE],
[kfeat_written_program([$1],
  [m4_ifdef([kfeat_own_MLNX_RDMA_TEST_CASE],
    [kfeat_own_MLNX_RDMA_TEST_CASE([$1], [$2], [$3], kfeat_tag[$4])])],
  [#include <linux/kernel.h>
$3], [$4], [],
  [${ERROR_FLAGS--Werror -Wno-unused-variable -Wno-unused-value -Wno-uninitialized -Wno-missing-braces}],
  [], [$1])]dnl
[m4_bmatch([$1]m4_ifndef([MLNX_RDMA_CHECK_RESULTS], [[ HAVE_]]), [\<HAVE_],
  [kfeat_if([$1], [AC_DEFINE([$1], [1], [$2])])])])
kfeat_take([LB_CHECK_SYMBOL_EXPORT], [kfeat_if_question([exported], [$1], [$3], [$4])])

## What their shell variables hold in a default build of the modules.

m4_define([kfeat_usual_values], [
kfeat_usual([enable_modules], [yes])
kfeat_usual([enable_server], [maybe])
kfeat_usual([enable_gss], [auto])
kfeat_usual([enable_dist], [no])
kfeat_usual([target_os], [linux-gnu], [system])
kfeat_usual([with_o2ib], [yes])
kfeat_usual([ENABLEO2IB], [yes])
kfeat_usual([AUTOCONF_HDIR], [generated])
kfeat_usual([BUILD_LINUX_TRUE], [])
kfeat_usual([with_config], [all])
kfeat_usual([ZFS_CONFIG], [all])
kfeat_usual([enable_linux_builtin], [no])
kfeat_usual([FRAME_LARGER_THAN], [-Wframe-larger-than=4096])
kfeat_do([empty], [EXTRA_KCFLAGS])
kfeat_do([empty], [EXTRA_CHECK_INCLUDE])
kfeat_do([undefined], [HAVE_OFED_COMPAT_RDMA NEED_LOCKDEP_IS_HELD_DISCARD_CONST])])
m4_divert_pop([KILL])dnl
