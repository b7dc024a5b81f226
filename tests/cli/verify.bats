#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/ofed

setup_file() {
  export BUILT=$BATS_FILE_TMPDIR/built OFED=$BATS_FILE_TMPDIR/ofed
  make_ofed "$OFED" "$K61"
  mkdir "$BUILT"
  cd "$BUILT" || return
  cat >m.c <<'EOF'
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <rdma/rdma_cm.h>
void dma_buf_put(void *buffer);
void nowhere_at_all(void) __weak;
void *uses[] = { rdma_listen, get_task_mm, dma_buf_put, nowhere_at_all };
MODULE_IMPORT_NS(DMA_BUF);
MODULE_LICENSE("GPL");
EOF
  # It stands for an OFED's rdma_cm, whose rdma_listen has another CRC.
  cat >rdma_cm.c <<'EOF'
#include <linux/module.h>
int rdma_listen(int other) { return other; }
EXPORT_SYMBOL(rdma_listen);
MODULE_LICENSE("GPL");
EOF
  mkdir other
  mv rdma_cm.c other
  echo 'obj-m := m.o' >Kbuild
  echo 'obj-m := rdma_cm.o' >other/Kbuild
  make -s -C "$K61" M="$PWD" modules
  make -s -C "$K61" M="$PWD/other" modules
}

verify() { kfeat "$1" verify "$2" --with-linux "$K61" "${@:3}"; }

# edited FROM TO: m.ko with one string replaced by another of the same length.
edited() { LC_ALL=C sed "s/$1/$2/g" "$BUILT/m.ko" >m.ko; }

# with_table PYTHON: m.ko without its CRC table, and with the sections that the code makes of `crcs`.
with_table() {
  objcopy --dump-section __versions=old "$BUILT/m.ko" /dev/null
  python3 -c "
import struct
crcs = [(crc, name.rstrip(b'\0') + b'\0') for crc, name in struct.iter_unpack('<Q56s', open('old', 'rb').read())]
crcs = [(crc ^ name.startswith(b'rdma_listen'), name) for crc, name in crcs]
for name, content in ($1).items():
    open(name, 'wb').write(content)"
  local section sections=()
  for section in __version*; do sections+=(--add-section "$section=$section"); done
  objcopy --rename-section __versions=.unused "$BUILT/m.ko" bare.ko
  objcopy "${sections[@]}" bare.ko m.ko
}

@test "a module will load on its own kernel, compressed or not, and what it needs is named" {
  verify 0 "$BUILT/m.ko"
  assert_has "$output" "will load on $R61" "needs: rdma_cm"
  for packer in gzip xz zstd; do
    "$packer" -c <"$BUILT/m.ko" >"m.ko.$packer"
    verify 0 "m.ko.$packer" --json
    [ "$(jq -c '[.verdict, .module.name, (.needs | keys)]' <<<"$output")" = '["will load","m",["rdma_cm"]]' ]
  done
}

@test "on another kernel it disagrees about module_layout" {
  kfeat 1 verify "$BUILT/m.ko" --with-linux "$K612"
  assert_has "$output" "disagrees about version of symbol module_layout" "rebuild the module against $K612"
  assert_lacks "$output" --with-o2ib
}

@test "against an OFED both CRCs, both stacks and the fix are given" {
  local own ofed
  own=$(awk '$2 == "rdma_listen" { print $1 }' "$K61/Module.symvers")
  ofed=$(awk '$2 == "rdma_listen" { print $1 }' "$OFED/Module.symvers")
  verify 1 "$BUILT/m.ko" --with-o2ib "$OFED"
  assert_has "$output" "symbol rdma_listen: the module has $own, rdma_cm has $ofed" \
    "built against the kernel's own RDMA stack" "the target has the OFED in $OFED" "--with-o2ib=$OFED"
}

@test "another release alone is no obstacle with CRCs, and any other word of vermagic is" {
  edited "vermagic=6" "vermagic=5"
  verify 0 m.ko
  assert_has "$output" "built for 5."
  edited "SMP preempt" "SMP PREEMPT"
  verify 1 m.ko
  assert_has "$output" "version magic '$R61 SMP PREEMPT" "should be '$R61 SMP preempt"
}

@test "an unknown symbol, a GPL-only symbol and a namespace that is not imported each stop it" {
  edited rdma_listen rdma_lisped
  verify 1 m.ko
  assert_has "$output" "unknown symbol rdma_lisped"
  assert_lacks "$output" nowhere_at_all
  printf '0x00000001\trdma_lisped\t/src/sibling\tEXPORT_SYMBOL\t\n' >sibling.symvers
  verify 1 m.ko --symvers sibling.symvers
  assert_has "$output" "sibling has 0x00000001"
  edited license=GPL license=BSD
  verify 1 m.ko
  assert_has "$output" "get_task_mm is GPL-only"
  edited import_ns=DMA_BUF import_ns=DMA_BUG
  verify 1 m.ko
  assert_has "$output" "dma_buf_put from namespace DMA_BUF" "MODULE_IMPORT_NS(DMA_BUF)"
}

@test "Ubuntu's CRC records of variable length are read" {
  with_table "{'__versions': b''.join(struct.pack('<II%ds' % ((len(n) + 3) & ~3), 8 + ((len(n) + 3) & ~3), c, n)
    for c, n in crcs) + bytes(9)}"
  verify 1 m.ko --json
  [ "$(jq -c '[.problems[] | [.kind, .symbol]]' <<<"$output")" = '[["crc","rdma_listen"]]' ]
}

@test "extended modversions are read" {
  with_table "{'__version_ext_crcs': b''.join(struct.pack('<I', c) for c, n in crcs),
    '__version_ext_names': b''.join(n for c, n in crcs)}"
  verify 1 m.ko --json
  [ "$(jq -c '[.problems[] | [.kind, .symbol]]' <<<"$output")" = '[["crc","rdma_listen"]]' ]
}

@test "a CRC table in an unknown form is cannot tell, not a verdict" {
  with_table "{'__versions': bytes(range(1, 100))}"
  verify 3 m.ko
  assert_has "$output" "cannot tell"
}

@test "a modules root is judged by the file that modprobe would pick" {
  local folder=root/lib/modules/$R61
  mkdir -p "$folder/updates"
  verify 3 "$BUILT/m.ko" --modules-root root
  assert_has "$stderr" "cannot tell" depmod
  xz -c <"$BUILT/other/rdma_cm.ko" >"$folder/updates/rdma_cm.ko.xz"
  PATH=$PATH:/usr/sbin depmod -b root "$R61" 2>/dev/null
  verify 1 "$BUILT/m.ko" --modules-root root
  assert_has "$output" "rdma_cm has $(cut -f 1 "$BUILT/other/Module.symvers")" updates/rdma_cm.ko.xz
}

@test "without Module.symvers it cannot tell, and does not send the user in a circle" {
  mkdir tree
  ln -s "$K61"/{.config,.kernelvariables,Makefile,arch,include,scripts,tools} tree/
  kfeat 3 verify "$BUILT/m.ko" --with-linux ./tree
  assert_has "$stderr" tree/Module.symvers 'devel package'
  assert_lacks "$stderr" --no-symvers
  verify 3 "$BUILT/m.ko" --no-symvers
  assert_has "$stderr" 'leave out --no-symvers'
}

@test "what is no module is refused as bad input" {
  echo junk >junk.ko
  head -c 3000 "$BUILT/m.ko" >short.ko
  xz -c <"$BUILT/m.ko" | head -c 3000 >short.ko.xz
  for file in junk.ko short.ko short.ko.xz absent.ko "$BUILT/m.o"; do
    verify 2 "$file"
    assert_has "$stderr" "$file"
  done
}
