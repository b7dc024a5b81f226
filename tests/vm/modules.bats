#!/usr/bin/env bats
# Real kernels judge the example driver, and kfeat verify. Each of Debian's two boots once, and runs
# guest.sh and subjects-guest.sh; the tests read what they recorded.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common
load ../cli/lib/packages
load ../cli/lib/lnd
load ../cli/lib/subjects
load lib
load subjects

boot() {
  local release=$1 tree=/usr/src/linux-headers-$1 vm=$BATS_FILE_TMPDIR/$1
  vm_create "$vm" "$release" drivers/infiniband/core drivers/infiniband/sw/rxe 'drivers/net/dummy.*' \
    'crypto/crc32_generic.*' fs/configfs 'net/ipv4/udp_tunnel.*' 'net/ipv6/ip6_udp_tunnel.*'
  vm_add_modules "$vm" crc32_generic dummy rdma_rxe rdma_cm
  vm_add_program "$vm" rdma
  cd "$vm" || return
  make_subjects "$tree"
  add_subjects "$vm"
  copy_lnd lnd
  make_lnd -C lnd KDIR="$tree" O2IB=kernel
  objcopy --strip-debug lnd/lnd.ko initramfs/lnd.ko
  vm_run "$vm" "$BATS_TEST_DIRNAME"/{guest,subjects-guest}.sh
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

# verify_on RELEASE STATUS SUBJECT PART: against the modules that the guest loaded before the subject.
verify_on() {
  local subject
  subject_arguments "$BATS_FILE_TMPDIR/$1" "$3"
  kfeat "$2" verify "${subject[@]}" --with-linux "$1"
  assert_has "$output$stderr" "$4"
}

# verify_says STATUS SUBJECT PART: on each kernel.
verify_says() {
  verify_on "$R61" "$@"
  verify_on "$R612" "$@"
}

# both_accept SUBJECT...
both_accept() {
  local name
  for name; do
    on_both "$name" succeeded
    verify_says 0 "$name" "will load"
  done
}

# both_refuse SUBJECT KERNEL_SAYS VERIFY_SAYS
both_refuse() {
  on_both "$1" failed "$2"
  verify_says 1 "$1" "$3"
}

# only_6_12_refuses SUBJECT KERNEL_SAYS VERIFY_SAYS
only_6_12_refuses() {
  assert_step "$BATS_FILE_TMPDIR/$R612" "$1" failed "$2"
  verify_on "$R612" 1 "$1" "$3"
  assert_step "$BATS_FILE_TMPDIR/$R61" "$1" succeeded
  verify_on "$R61" 0 "$1" "$3"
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

@test "verify and insmod both refuse unsound ELF headers" {
  both_refuse shared-object "Invalid ELF header type" "ELF type"
  both_refuse other-machine "Invalid architecture" "built for arm64"
  both_refuse null-section "section 0" "first ELF section"
  both_refuse cut-short "Invalid ELF section in module" "section .comment ends beyond the file"
  both_refuse no-strings "Invalid ELF sh_link" "no string table"
}

@test "verify and insmod both need a symbol table, but not its local symbols" {
  both_refuse stripped "no symbols" "no symbol table"
  both_accept unneeded
}

@test "verify and insmod both refuse a common symbol, but for the marker of LTO" {
  both_refuse common -fno-common "is a common symbol"
  both_accept common-lto
}

@test "verify and insmod both refuse a struct module that is not loaded" {
  both_refuse unloaded-struct "" "struct module is not in a section that is loaded"
}

@test "verify and insmod both refuse a struct module of another size, on 6.12 only" {
  only_6_12_refuses struct-size "section size must match" "struct module has a size of"
}

@test "verify and insmod both refuse a second .modinfo, struct module or symbol table, on 6.12 only" {
  only_6_12_refuses two-modinfos "Only one .modinfo" "more than one section .modinfo"
  only_6_12_refuses two-structs "one .gnu.linkonce.this_module section must exist" "more than one section .gnu"
  only_6_12_refuses two-symbol-tables "no symbols" "more than one symbol table"
}

@test "verify and insmod both refuse a section that is writable and executable" {
  both_refuse writable-code "WRITE|EXEC" ".data is both writable and executable"
}

@test "verify and insmod both refuse more per-CPU data than the kernel reserves" {
  both_refuse percpu-large "Could not allocate 8193 bytes percpu" "8193 bytes of per-CPU data"
  both_accept percpu-small
}

@test "verify and insmod both refuse a relocation that the loader cannot apply" {
  both_refuse relocation-got "Unknown rela relocation: 9" "type 9 in .pointer"
  both_refuse relocation-narrow "overflow in relocation type 10" "too narrow"
  both_refuse relocation-filled "existing value is nonzero" "not zero"
  both_refuse relocation-rel "REL relocation unsupported" "in the form REL"
  both_accept relocation-pc64 relocation-plt32 relocation-unloaded
}

@test "verify and insmod both refuse a malformed signature, though none is demanded" {
  both_refuse signature-long "Bad message" "longer than the file"
  both_refuse signature-fields "unexpected non-zero params" "signature is malformed"
  both_refuse signature-junk "Bad message" "signature is malformed"
  both_accept signed signature-type
}

@test "verify and insmod both accept what only other configurations or versions refuse" {
  both_accept livepatch btf-magic no-export-crcs ctors-and-init-array reserved-imported
}

@test "verify and insmod both refuse a module that needs one that does not load" {
  both_accept dependency-chain
  on_both dependency-broken failed "owner: version magic" "user: Unknown symbol mid_entry"
  verify_says 1 dependency-broken "owner.ko, which will not load"
}

@test "verify and insmod both refuse a module that needs two that do not load together" {
  both_accept dependency-pair
  on_both dependency-clash failed "duplicate symbol own_spare" "pair: Unknown symbol riv_entry"
  verify_says 1 dependency-clash "needs both owner and rival"
}

@test "verify and insmod both refuse GPL-only symbols beside a proprietary module's" {
  both_accept chain taint-alone
  both_refuse taint-direct "from proprietary module middle" "of middle, which counts as proprietary"
  both_refuse taint-inherited "from proprietary module middle" "of middle, which counts as proprietary"
  both_refuse taint-name "Unknown symbol dma_buf_put" "takes its name for a proprietary one"
}

@test "verify and insmod agree that of two weak imports only the later one gives way to the taint" {
  local release subject results
  for release in "$R61" "$R612"; do
    results=$(cat "$BATS_FILE_TMPDIR/$release"/out/taint-weak-{gpl,proprietary}.result | sort | xargs)
    [ "$results" = "failed succeeded" ]
    for subject in taint-weak-{gpl,proprietary}; do
      case $(<"$BATS_FILE_TMPDIR/$release/out/$subject.result") in
        succeeded) verify_on "$release" 0 "$subject" "will load" ;;
        *) verify_on "$release" 1 "$subject" "GPL-only" ;;
      esac
    done
  done
}

@test "verify and insmod both refuse an export that the kernel or a needed module has" {
  both_refuse duplicate-kernel "duplicate symbol ktime_get (owned by kernel)" "ktime_get (owned by the kernel)"
  both_refuse duplicate-needed "duplicate symbol mid_entry (owned by middle)" "mid_entry (owned by middle"
  both_refuse duplicate-indirect "duplicate symbol own_entry (owned by owner)" "own_entry (owned by owner"
  both_refuse duplicate-unneeded "duplicate symbol own_entry (owned by owner)" "own_entry (owned by owner"
}

@test "verify and insmod both refuse the name of a needed or a built-in module" {
  both_refuse name-needed "File exists" "is that of a module that it needs"
  on_both name-builtin failed "module is already loaded"
  local release
  for release in "$R61" "$R612"; do
    kfeat 1 verify "$BATS_FILE_TMPDIR/$release/subjects/name-builtin.ko" --with-linux "$release" \
      --modules-root "$BATS_FILE_TMPDIR/$release/image"
    assert_has "$output" "built into the kernel"
  done
}

@test "verify names each xz option that 6.12 cannot unpack, and no other" {
  local vm=$BATS_FILE_TMPDIR/$R612 subject
  for subject in xz-crc32 xz-none xz-x86; do
    assert_step "$vm" "$subject" succeeded
    verify_on "$R612" 0 "$subject" "will load"
  done
  for subject in xz-crc64:CRC64 xz-sha256:SHA-256 xz-delta:filter xz-sparc:filter; do
    assert_step "$vm" "${subject%:*}" failed "decompression failed"
    verify_on "$R612" 0 "${subject%:*}" "${subject#*:}"
    assert_has "$output" "will not load with kmod 31"
  done
}
