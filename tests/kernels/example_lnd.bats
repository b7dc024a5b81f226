#!/usr/bin/env bats
# The example driver builds against an OFED.

load ../cli/lib/common
load ../cli/lib/ofed
load ../cli/lib/lnd

setup() {
  common_setup
  copy_lnd .
}

@test "the example follows O2IB to an OFED's headers and symbols, and back to the kernel's" {
  make_ofed ofed "$K61"
  ofed_four_argument_create_id ofed
  make_lnd KDIR="$K61" O2IB="$PWD/ofed"
  assert_lacks "${output,,}" warning
  assert_answers HAVE_RDMA_CREATE_ID_4ARG=yes
  [ "$(imported_crc lnd rdma_create_id)" = 0x0fed0001 ]

  make_lnd KDIR="$K61" O2IB=kernel
  assert_stack kernel
  assert_has "$(lnd_imports)" " __rdma_create_kernel_id "
  assert_lacks "$(cat lnd.mod.c)" 0x0fed
}
