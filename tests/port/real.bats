#!/usr/bin/env bats
# port, on a driver that meets real changes between Debian's two kernels.
# shellcheck disable=SC2154  # bats sets stderr

load lib

@test "a ported driver builds on kernels that port never saw, whose version numbers lie" {
  cp -r "$CASES/port" drv
  port 0 "$K61" "$K612"
  diff -r "$CASES/port" drv
  assert_conditions 'defined(HAVE_LINUX_UNALIGNED_H)' same_branch 'defined(HAVE_VM_FLAGS_SET)' \
    'defined(HAVE_NO_LLSEEK)' '!defined(HAVE_CLASS_DEVNODE_CONST)' both_compile \
    '!defined(HAVE_CLASS_DEVNODE_CONST)' 'defined(HAVE_CLASS_CREATE_1ARG)'
  jq -e '.builds == 4 and .compiles > 0' report
  grep -qF 'doc = "Replaces LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)"' out/probes.toml
  grep -qxF '#else /* !HAVE_CLASS_CREATE_1ARG */' patched/tally.h
  [ "$(grep -c '^+#include "kfeat_config.h"' out/port.patch)" -eq 1 ]
  cp -r drv applied
  (cd applied && git init -q && git apply ../out/port.patch)
  diff -r -x .git applied patched

  KERNEL=$K612 kernel backported 5.14
  kernel boastful 6.12
  for tree in backported boastful; do
    make_in 2 drv "$tree"
    make_in 0 patched "$tree"
  done
  kfeat 0 export --probes out/probes.toml -o patched
  cd patched
  sh ./kfeat-configure --with-linux ../backported
  build_module 0 "$PWD/../backported" modules
}

@test "one broken kernel alone is enough, and the report says what to check and what to do" {
  cp -r "$CASES/port" drv
  KERNEL=$K612 kernel backported 5.14
  kfeat 0 port drv ./backported -o out
  grep -qE '^5.14.0-backported +[0-9]+ errors? +builds$' <<<"$output"
  assert_has "$output" 'both branches compile' 'check it: other tests of this version now use HAVE_CLASS_CREATE_1ARG
    at drv/main.c:17' '6 of 8 version tests converted' '+kfeat configure --with-linux' 'kfeat-configure --with-linux'
  cp -r drv patched
  patch -s -p1 -d patched <out/port.patch
  make_in 0 patched "$K61"
  make_in 0 patched "$K612"
}

@test "a branch that only fails to link is told by the export" {
  kernel old 6.1
  kernel new 6.2
  sed '/\tstrlcpy\t/d' "$K61/Module.symvers" >symvers
  mv symvers new/Module.symvers
  cp -a new backported
  echo '#define UTS_RELEASE "6.1.0-backported"' >backported/include/generated/utsrelease.h
  cp old/include/generated/uapi/linux/version.h backported/include/generated/uapi/linux
  driver <<'END'
#if SINCE(6.2)
void *copy = strscpy;
#else
void *copy = strlcpy;
#endif
END
  port 0 old new backported
  assert_conditions '!defined(HAVE_STRLCPY_EXPORTED)'
  [ "$(jq -c '.tests[0].wrong_on' report)" = '["6.1.0-backported"]' ]
}

@test "a built-in probe is used where it asks about the change" {
  kernel old 6.1
  KERNEL=$K612 kernel backported 5.14
  driver <<'END'
#include <linux/bio.h>
#if SINCE(6.11)
#include <linux/bio-integrity.h>
#endif
void *add = bio_integrity_add_page;
END
  port 0 old backported
  assert_conditions 'defined(HAVE_LINUX_BIO_INTEGRITY_HEADER)'
  jq -e .probes.HAVE_LINUX_BIO_INTEGRITY_HEADER.built_in report
  kfeat 0 configure --with-linux backported --probes net --probes out/probes.toml --used-by patched
  assert_answers HAVE_LINUX_BIO_INTEGRITY_HEADER=yes
}

@test "an OFED that is older than its kernel is a target of its own" {
  make_ofed ofed "$K61"
  sed -i '/^int rdma_reject(/,/;/c\int rdma_reject(struct rdma_cm_id *id, const void *data, u8 size);' ofed/include/rdma/rdma_cm.h
  printf '%s\n' "linux = '$K61'" 'o2ib = ["kernel", "./ofed"]' >m.toml
  driver <<'END'
#include <rdma/rdma_cm.h>
#if SINCE(5.8)
int f(struct rdma_cm_id *id) { return rdma_reject(id, NULL, 0, 0); }
#else
int f(struct rdma_cm_id *id) { return rdma_reject(id, NULL, 0); }
#endif
END
  sed -i /demo.h/d drv/d.c
  port 0 m.toml
  [ "$(jq -c '[.targets[] | [.target.o2ib.stack, .built_before]] | sort' report)" = '[["external",false],["kernel",true]]' ]
  jq -e '.probes | length == 1 and all(.built_in and (.question | contains("rdma_reject")))' report
}
