#!/usr/bin/env bats
# Real kernels judge the example driver, and kfeat verify. Each of Debian's two boots once, and runs
# guest.sh; the tests read what it recorded.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common
load ../cli/lib/packages
load ../cli/lib/lnd
load lib

# spoil NAME OLD NEW: subjects/NAME.ko is the good module with those bytes replaced. Both take \xHH.
spoil() {
  python3 - "$@" <<'EOF'
import codecs, pathlib, sys
old, new = (codecs.decode(text, "unicode_escape").encode("latin-1") for text in sys.argv[2:])
module = pathlib.Path("subjects/good.ko").read_bytes()
assert old in module and len(old) == len(new), sys.argv
pathlib.Path("subjects", sys.argv[1] + ".ko").write_bytes(module.replace(old, new))
EOF
}

make_subjects() {
  local tree=$1 release=$2 crc
  cp -r "$BATS_TEST_DIRNAME/subject" .
  make -s -C "$tree" M="$PWD/subject"
  mkdir subjects
  objcopy --strip-debug subject/subject.ko subjects/good.ko
  crc=$(awk '$2 == "dma_buf_put" { print $1 }' "$tree/Module.symvers")
  spoil crc "\\x${crc:8:2}\\x${crc:6:2}\\x${crc:4:2}\\x${crc:2:2}" '\x01\x02\x03\x04'
  spoil unknown dma_buf_put dma_buf_pux
  spoil vermagic ' SMP ' ' UMP '
  spoil release "vermagic=$release" "vermagic=9${release:1}"
  spoil proprietary 'license=Dual BSD/GPL' 'license=Proprietary\x00'
  spoil namespace import_ns=DMA_BUF import_ns=ANOTHER
}

boot() {
  local release=$1 tree=/usr/src/linux-headers-$1 vm=$BATS_FILE_TMPDIR/$1
  vm_create "$vm" "$release" drivers/infiniband/core drivers/infiniband/sw/rxe 'drivers/net/dummy.*' \
    'crypto/crc32_generic.*' fs/configfs 'net/ipv4/udp_tunnel.*' 'net/ipv6/ip6_udp_tunnel.*'
  vm_add_modules "$vm" crc32_generic dummy rdma_rxe rdma_cm
  vm_add_program "$vm" rdma
  cd "$vm" || return
  make_subjects "$tree" "$release"
  cp -r subjects initramfs
  copy_lnd lnd
  make_lnd -C lnd KDIR="$tree" O2IB=kernel
  objcopy --strip-debug lnd/lnd.ko initramfs/lnd.ko
  vm_run "$vm" "$BATS_TEST_DIRNAME/guest.sh"
}

setup_file() {
  BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
  boot "$R61"
  boot "$R612"
}

# on_both NAME succeeded|failed [PART...]: assert_step, for each kernel.
on_both() {
  assert_step "$BATS_FILE_TMPDIR/$R61" "$@"
  assert_step "$BATS_FILE_TMPDIR/$R612" "$@"
}

# verify_says STATUS SUBJECT PART: on each kernel.
verify_says() {
  local release
  for release in "$R61" "$R612"; do
    kfeat "$1" verify "$BATS_FILE_TMPDIR/$release/subjects/$2.ko" --with-linux "$release"
    assert_has "$output" "$3"
  done
}

@test "the example moves a bulk buffer both ways by RDMA, and each end checks it" {
  on_both setup succeeded
  on_both lnd-load succeeded
  on_both lnd-bulk succeeded "server: 262144 bytes checked" \
    "client: 262144 bytes checked, through fast registration"
}

@test "the example moves buffers that do not fill their last page" {
  on_both lnd-odd succeeded "client: 12345 bytes checked"
  on_both lnd-byte succeeded "client: 1 bytes checked"
}

@test "the example rejects a peer of the wrong version, and the peer learns why" {
  on_both lnd-version failed "Connection refused" "server: rejected a peer: wrong protocol version" \
    "client: rejected: wrong protocol version; the server speaks version 1"
}

@test "the example refuses a bad address or size, and reports that nobody listens" {
  on_both lnd-huge failed "Invalid argument"
  on_both lnd-address failed "Invalid argument"
  on_both lnd-client succeeded
  on_both lnd-nobody failed "Connection refused"
}

@test "the example unloads, and leaves no ID or region and only the stack's own queue pair" {
  on_both lnd-unload succeeded
  on_both lnd-leftovers succeeded " pd 1 cq 1 qp 1 cm_id 0 mr 0 "
  on_both lnd-client-unload succeeded
}

@test "the example lets go of a device that is removed while it listens" {
  on_both lnd-reload succeeded
  on_both lnd-removal succeeded
  on_both lnd-last-unload succeeded
}

@test "the kernel logs no warning about the example, but that it is unsigned and out of tree" {
  run grep -hE '^<[0-4]>' "$BATS_FILE_TMPDIR"/*/out/lnd-*.log
  assert_has "$output" "loading out-of-tree module taints kernel"
  run -1 grep -vE 'taint(s|ing) kernel' <<<"$output"
  on_both taint succeeded $((1 << 12 | 1 << 13))
}

@test "verify finds the example loadable among the image's modules, and names those that it needs" {
  local release
  for release in "$R61" "$R612"; do
    kfeat 0 verify "$BATS_FILE_TMPDIR/$release/lnd/lnd.ko" --with-linux "$release" \
      --modules-root "$BATS_FILE_TMPDIR/$release/image"
    assert_has "$output" "will load" rdma_cm ib_core
  done
}

@test "verify and insmod both accept a good module" {
  on_both good succeeded
  verify_says 0 good "will load"
}

@test "verify and insmod both refuse a wrong CRC" {
  on_both crc failed "disagrees about version of symbol dma_buf_put"
  verify_says 1 crc "disagrees about version of symbol dma_buf_put"
}

@test "verify and insmod both refuse an unknown symbol" {
  on_both unknown failed "Unknown symbol dma_buf_pux"
  verify_says 1 unknown dma_buf_pux
}

@test "verify and insmod both refuse a wrong vermagic" {
  on_both vermagic failed "version magic"
  verify_says 1 vermagic UMP
}

@test "verify and insmod both accept another release in the vermagic of a module with CRCs" {
  on_both release succeeded
  verify_says 0 release "will load"
}

@test "verify and insmod both refuse a GPL-only symbol to a proprietary module" {
  on_both proprietary failed "Unknown symbol dma_buf_put"
  verify_says 1 proprietary GPL
}

@test "verify and insmod both refuse a symbol whose namespace is not imported" {
  on_both namespace failed "namespace DMA_BUF, but does not import it"
  verify_says 1 namespace DMA_BUF
}
