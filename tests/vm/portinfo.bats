#!/usr/bin/env bats
# examples/portinfo with the real libibverbs, on soft-RoCE. One boot runs portinfo-guest.sh.

load ../cli/lib/common
load ../cli/lib/packages
load ../fabric/lib
load lib

setup_file() {
  local vm=$BATS_FILE_TMPDIR/vm
  BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
  build_portinfo build
  vm_create "$vm" "$R61" drivers/infiniband/core drivers/infiniband/sw/rxe 'drivers/net/dummy.*' \
    'crypto/crc32_generic.*' 'net/ipv4/udp_tunnel.*' 'net/ipv6/ip6_udp_tunnel.*'
  vm_add_modules "$vm" crc32_generic dummy ib_uverbs rdma_rxe
  vm_add_program "$vm" rdma
  vm_add_program "$vm" "$PWD/build/portinfo"
  cp --parents /etc/libibverbs.d/rxe.driver /usr/lib/x86_64-linux-gnu/libibverbs/librxe-*.so "$vm/initramfs"
  vm_run "$vm" "$BATS_TEST_DIRNAME/portinfo-guest.sh"
}

in_guest() { assert_step "$BATS_FILE_TMPDIR/vm" "$@"; }

@test "portinfo reads each soft-RoCE port's own GID, and its type" {
  in_guest setup succeeded
  in_guest first succeeded "port: rxe0/1" "gid: ::ffff:192.0.2.1" "gid type: RoCE v2"
  in_guest second succeeded "port: rxe1/1" "gid: ::ffff:198.51.100.1" "gid type: RoCE v2"
}

@test "portinfo does not answer for port 2 with the GID of port 1" {
  in_guest no-port failed "rxe0 has no port 2"
}

@test "portinfo reports a GID that soft-RoCE does not use" {
  in_guest no-gid failed "GID 9 of port 1 is not in use"
}

@test "portinfo sends itself a message over soft-RoCE" {
  in_guest send succeeded "4096 bytes sent by reference with ibv_post_send, and received"
}
