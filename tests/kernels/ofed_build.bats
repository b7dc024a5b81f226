#!/usr/bin/env bats
# kfeat.mk makes a module build with the headers and symbols that were probed.
# shellcheck disable=SC2016,SC2154  # $(...) is for make; bats sets stderr

load ../cli/lib/common
load ../cli/lib/ofed

setup_file() {
  export OFED=$BATS_FILE_TMPDIR/ofed PACK=$BATS_FILE_TMPDIR/pack.toml
  make_ofed "$OFED" "$K61"
  ofed_four_argument_create_id "$OFED"
  # Both stacks have this small header, so only the order of the include path picks the OFED's.
  echo 'int ofed_call(void);' >"$OFED/include/rdma/iba.h"
  ofed_export "$OFED" ofed_call
  cat >"$PACK" <<'TOML'
includes = ["rdma/rdma_cm.h"]
requires = ["HAVE_O2IB"]
[HAVE_CREATE_ID_4ARG]
function = "rdma_create_id"
args = 4
[HAVE_CREATE_ID_5ARG]
function = "rdma_create_id"
args = 5
[CREATE_ID_ARGS]
arity = "rdma_create_id"
TOML
}

configure() { kfeat 0 configure --with-linux "$K61" --with-o2ib "$OFED" --probes "$PACK"; }

# small_module FILE: compiles only with the OFED's headers first and its compat header forced.
small_module() {
  mkdir -p "$(dirname "$1")"
  cat >"$1" <<'C'
#ifndef HAVE_OFED_FEATURE
#error no compat header
#endif
#include <linux/init.h>
#include <rdma/iba.h>
int call(void);
int call(void) { return ofed_call(); }
static const char license[] __attribute__((used, section(".modinfo"))) = "license=GPL";
C
}

@test "where the kernel's rdma_create_id takes five arguments and the OFED's four, the header says four and the module builds" {
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel --probes "$PACK"
  assert_answers CREATE_ID_ARGS=5 HAVE_CREATE_ID_4ARG=no HAVE_CREATE_ID_5ARG=yes
  configure
  assert_answers CREATE_ID_ARGS=4 HAVE_CREATE_ID_4ARG=yes HAVE_CREATE_ID_5ARG=no
  assert_has "$(cat kfeat_config.h)" '#define HAVE_CREATE_ID_4ARG 1' '/* #undef HAVE_CREATE_ID_5ARG */'

  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := lnd.o' >Kbuild
  cat >lnd.c <<'C'
#include <linux/module.h>
#include <rdma/rdma_cm.h>
#include "kfeat_config.h"

static int __init start(void)
{
#ifdef HAVE_CREATE_ID_4ARG
	rdma_destroy_id(rdma_create_id(NULL, NULL, RDMA_PS_TCP, IB_QPT_RC));
#else
	rdma_destroy_id(rdma_create_id(&init_net, NULL, NULL, RDMA_PS_TCP, IB_QPT_RC));
#endif
	return 0;
}
module_init(start);
MODULE_LICENSE("GPL");
C
  build_module 0 "$K61" modules
  [ -s lnd.ko ]
  [ "$(imported_crc lnd rdma_create_id)" = 0x0fed0001 ]
  [[ $(imported_crc lnd rdma_destroy_id) == 0x0fed* ]]
}

@test "the kbuild engine also sees the OFED's four arguments" {
  head -n 5 "$PACK" >four.toml
  kfeat 0 configure --with-linux "$K61" --with-o2ib "$OFED" --probes ./four.toml --engine kbuild
  assert_answers HAVE_CREATE_ID_4ARG=yes
}

@test "the OFED reaches subfolders and joins the module's own flags and symbols" {
  configure
  small_module top.c
  small_module sub/below.c
  printf '%s\n' '#ifndef OWN_FLAG' '#error no ccflags' '#endif' \
    'int other_call(void);' 'int other(void);' 'int other(void) { return other_call(); }' >>top.c
  printf '0x12345678\tother_call\t/elsewhere/other\tEXPORT_SYMBOL\t\n' >other.symvers
  printf '%s\n' 'include $(src)/kfeat.mk' 'ccflags-y := -DOWN_FLAG' \
    'KBUILD_EXTRA_SYMBOLS += $(src)/other.symvers' 'obj-$(HAVE_CREATE_ID_4ARG:y=m) := top.o sub/' >Kbuild
  echo 'obj-m := below.o' >sub/Kbuild
  build_module 0 "$K61" modules
  [ "$(imported_crc top other_call)" = 0x12345678 ]
  [ "$(imported_crc top ofed_call)" = 0x0fed0001 ]
  [ "$(imported_crc sub/below ofed_call)" = 0x0fed0001 ]
}

@test "NOSTDINC_FLAGS and KBUILD_EXTRA_SYMBOLS on the command line do not displace the OFED, in subfolders either" {
  configure
  small_module top.c
  small_module sub/below.c
  printf '%s\n' '#if OWN_FLAG != 7' '#error flag lost' '#endif' \
    'int other_call(void);' 'int other(void);' 'int other(void) { return other_call(); }' >>sub/below.c
  printf '0x12345678\tother_call\t/elsewhere/other\tEXPORT_SYMBOL\t\n' >other.symvers
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := top.o sub/' >Kbuild
  echo 'obj-m := below.o' >sub/Kbuild
  build_module 0 "$K61" modules NOSTDINC_FLAGS='-nostdinc -DOWN_FLAG=7' KBUILD_EXTRA_SYMBOLS="$PWD/other.symvers"
  [ "$(imported_crc sub/below other_call)" = 0x12345678 ]
  [ "$(imported_crc sub/below ofed_call)" = 0x0fed0001 ]
}

@test "the OFED's flags and symbols are all given, and once, when the user names some of them too" {
  configure
  small_module top.c
  ln -s "$OFED" default
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := top.o' >Kbuild
  build_module 0 "$K61" modules KBUILD_EXTRA_SYMBOLS="$PWD/default/Module.symvers" \
    NOSTDINC_FLAGS="-nostdinc -I$OFED/include -I$OFED/include/uapi"
  assert_lacks "$output" 'exported twice'
  [ "$(imported_crc top ofed_call)" = 0x0fed0001 ]
}

@test "an assignment that drops the OFED's symbols or headers stops the build, and is fine before the include" {
  configure
  small_module top.c
  local name
  for name in KBUILD_EXTRA_SYMBOLS NOSTDINC_FLAGS; do
    printf '%s\n' 'include $(src)/kfeat.mk' "$name :=" 'obj-m := top.o' >Kbuild
    build_module 2 "$K61" modules
    assert_has "$output" "$name is assigned after kfeat.mk"
  done
  printf '%s\n' 'KBUILD_EXTRA_SYMBOLS :=' 'NOSTDINC_FLAGS := -nostdinc' 'include $(src)/kfeat.mk' 'obj-m := top.o' >Kbuild
  build_module 0 "$K61" modules
  [ "$(imported_crc top ofed_call)" = 0x0fed0001 ]
}

@test "included only in a subfolder, kfeat.mk stops the build, but not make clean" {
  configure
  small_module sub/below.c
  echo 'obj-m := sub/' >Kbuild
  printf '%s\n' "include $PWD/kfeat.mk" 'obj-m := below.o' >sub/Kbuild
  build_module 2 "$K61" modules
  assert_has "$output" "include it in the module's top Kbuild file"
  touch sub/below.o
  build_module 0 "$K61" clean
  [ ! -e sub/below.o ]
}

@test "included only in the Makefile that calls Kbuild, kfeat.mk stops the build" {
  configure
  small_module top.c
  echo 'obj-m := top.o' >Kbuild
  printf '%s\n' 'include kfeat.mk' 'all: ; $(MAKE) -C $(KFEAT_LINUX_OBJ) M=$(CURDIR) modules' >Makefile
  run -2 make
  assert_has "$output" "include it in the module's top Kbuild file"
  [ ! -e top.ko ]
}

@test "a Makefile that doubles as the Kbuild file can include kfeat.mk, even with DKMS's KERNELRELEASE" {
  configure
  small_module top.c
  printf '%s\n' 'include $(or $(src),.)/kfeat.mk' 'obj-m := top.o' 'all: modules' \
    'modules clean: ; $(MAKE) -C $(KFEAT_LINUX_OBJ) M=$(CURDIR) $@' >Makefile
  run -0 make KERNELRELEASE="$R61"
  [ "$(imported_crc top ofed_call)" = 0x0fed0001 ]
  run -0 make clean
  [ ! -e top.ko ]
}

@test "a prefixed kfeat.mk for the kernel's stack adds its answers and leaves the OFED in place" {
  configure
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel --probes "$PACK" --prefix INBOX_ -o inbox
  small_module top.c
  printf '%s\n' 'include $(src)/kfeat.mk' 'include $(src)/inbox/kfeat.mk' 'obj-m := top.o' \
    '$(info $(CREATE_ID_ARGS) and $(INBOX_CREATE_ID_ARGS), $(KFEAT_O2IB) and $(INBOX_KFEAT_O2IB))' >Kbuild
  build_module 0 "$K61" top.o
  assert_has "$output" '4 and 5, external and kernel'
}

@test "the kfeat.mk files of two OFEDs stop the build" {
  configure
  sed "s|$OFED|$PWD/second|g" kfeat.mk >second.mk
  printf '%s\n' 'include $(src)/kfeat.mk' 'include $(src)/second.mk' >Kbuild
  build_module 2 "$K61" modules
  assert_has "$output" 'one OFED' "$OFED" "$PWD/second"
}

@test "kfeat.mk serves Linux 6.12" {
  make_ofed ofed "$K612"
  cp "$OFED/include/rdma/iba.h" ofed/include/rdma
  ofed_export ofed ofed_call
  echo 'HAVE_GATE = { all = ["HAVE_O2IB"] }' >gate.toml
  kfeat 0 configure --with-linux "$K612" --with-o2ib ./ofed --probes ./gate.toml
  small_module sub/below.c
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := sub/' >Kbuild
  echo 'obj-m := below.o' >sub/Kbuild
  build_module 0 "$K612" modules
  [ "$(imported_crc sub/below ofed_call)" = 0x0fed0001 ]
}

@test "kfeat.sh and kfeat.cmake carry the answers, the flags and the symbols" {
  configure
  local flags="-I$OFED/include -I$OFED/include/uapi -include $OFED/include/linux/compat-2.6.h"
  local line='${HAVE_CREATE_ID_4ARG}|${HAVE_CREATE_ID_5ARG}|${CREATE_ID_ARGS}|${KFEAT_CPPFLAGS}|${KFEAT_SYMVERS}'
  run -0 env HAVE_CREATE_ID_5ARG=stale sh -c ". ./kfeat.sh; echo \"$line\""
  [ "$output" = "y||4|$flags|$OFED/Module.symvers" ]
  printf '%s\n' 'set(HAVE_CREATE_ID_5ARG stale)' 'include(./kfeat.cmake)' "message(\"$line\")" >show.cmake
  run -0 cmake -P show.cmake
  [ "$output" = "1||4|${flags// /;}|$OFED/Module.symvers" ]
}

@test "KFEAT_OFED_FOLDERS gives the OFED's flags to those folders and to no other" {
  configure
  small_module net/lnd/deep/lnd.c
  mkdir net/lnd2
  printf '%s\n' '#if defined(HAVE_OFED_FEATURE) || __has_include(<linux/compat-2.6.h>)' '#error the OFED' '#endif' >plain.c
  tail -1 net/lnd/deep/lnd.c >>plain.c
  cp plain.c net/lnd2/other.c
  printf '%s\n' 'KFEAT_OFED_FOLDERS := net/lnd' 'include $(src)/kfeat.mk' 'obj-m := plain.o net/' >Kbuild
  echo 'obj-m := lnd/ lnd2/' >net/Kbuild
  echo 'obj-m := deep/' >net/lnd/Kbuild
  echo 'obj-m := lnd.o' >net/lnd/deep/Kbuild
  echo 'obj-m := other.o' >net/lnd2/Kbuild
  build_module 0 "$K61" modules
  [ "$(imported_crc net/lnd/deep/lnd ofed_call)" = 0x0fed0001 ]
  ls plain.ko net/lnd2/other.ko
  build_module 0 "$K61" clean
  sed -i 1s/lnd/lmd/ Kbuild
  build_module 2 "$K61" modules
  assert_has "$output" 'KFEAT_OFED_FOLDERS names net/lmd'
}
