#!/usr/bin/env bats
# examples/portinfo on mocked libraries, built once for the installed headers and once for older ones.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load lib

setup_file() {
  BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
  build_portinfo current
  build_portinfo older -Dc_args="-I$BATS_TEST_DIRNAME/older"
  build_mock mock_verbs
  build_mock mock_umad
}

# portinfo STATUS current|older ARGS...: what the mocks saw is in $stderr.
portinfo() {
  run "-$1" --separate-stderr env LD_PRELOAD="$BATS_FILE_TMPDIR/mock_verbs.so $BATS_FILE_TMPDIR/mock_umad.so" \
    "$BATS_FILE_TMPDIR/$2/portinfo" "${@:3}"
}

on_hns() { MOCK_VENDOR=0x19e5 MOCK_DEVICE=41512 portinfo "$@"; }

# sent OFFSET COUNT: those bytes of the first datagram, in hex.
sent() { echo "${stderr:$1*2:$2*2}"; }

@test "a second Meson build asks kfeat again, and compiles nothing" {
  run -0 ninja -C "$BATS_FILE_TMPDIR/current"
  assert_has "$output" kfeat_config.h
  assert_lacks "$output" Compiling Linking
}

@test "portinfo reads the GID of the port that was asked for, with ibv_query_gid_ex" {
  portinfo 0 current show mock0 2 1
  assert_has "$output" "gid: fe80::2:1" "gid type: InfiniBand" "lid: 200" "lmc: 2"
  [ "$stderr" = "query_gid_ex port=2 index=1" ]
  portinfo 0 current show mock0 1
  assert_has "$output" "gid: fe80::1:0"
}

@test "portinfo reads the same GID with ibv_query_gid where the library has no other" {
  portinfo 0 older show mock0 2 1
  assert_has "$output" "gid: fe80::2:1" "gid type: unknown"
  [ "$stderr" = "query_gid port=2 index=1" ]
}

@test "portinfo names a device, port or GID that is not there" {
  local build
  portinfo 1 current show mock1 1
  assert_has "$stderr" "there is no RDMA device mock1"
  portinfo 1 current show mock0 3
  assert_has "$stderr" "mock0 has no port 3"
  for build in current older; do
    portinfo 1 "$build" show mock0 2 5
    assert_has "$stderr" "GID 5 of port 2 is not in use"
  done
}

@test "portinfo refuses bad usage, and does not wrap a port number round" {
  portinfo 2 current show mock0 257
  assert_has "$stderr" "PORT must be from 1 to 254"
  portinfo 2 current send mock0 1 4097
  portinfo 2 current paths mock0 1 0xc000
  portinfo 2 current paths mock0 1
  assert_has "$stderr" usage:
}

@test "portinfo asks the subnet administrator for a PathRecord with GetTable" {
  portinfo 0 current paths mock0 1 0x123
  [ "$(sent 0 3)" = 010302 ]            # the SA's class, in version 2
  [ "$(sent 3 1)" = 12 ]                # the method
  [ "$(sent 16 2)" = 0035 ]             # the attribute
  [ "$(sent 48 8)" = 0000000000001030 ] # match on NumbPath, SLID and DLID
  [ "$(sent 96 4)" = 01230008 ]         # DLID and SLID
  [ "$(sent 105 1)" = 01 ]              # NumbPath
}

@test "portinfo asks once for each pair of LIDs that the LMC gives" {
  MOCK_LMC=3 portinfo 0 current paths mock0 1 21
  assert_has "$output" "8 -> 16: path" "15 -> 23: path" "64 of 64 LID pairs"
  [ "$(wc -l <<<"$stderr")" -eq 64 ]
  [ "$(cut -c 193-200 <<<"$stderr" | sort -u | wc -l)" -eq 64 ]
}

@test "portinfo fails when some pairs have no path, and names them" {
  MOCK_LMC=1 MOCK_UNREACHABLE=17 portinfo 1 current paths mock0 1 16
  assert_has "$output" "8 -> 16: path" "8 -> 17: none" "9 -> 17: none" "2 of 4 LID pairs"
}

@test "portinfo tells a refusal from an answer of no records" {
  MOCK_STATUS=0x0300 portinfo 1 current paths mock0 1 16
  assert_has "$output" "0 of 1 LID pairs"
  MOCK_STATUS=0x0200 portinfo 1 current paths mock0 1 16
  assert_has "$stderr" "refused the query, with status 0x0200"
}

@test "portinfo knows each of the HNS adapters" {
  local device
  for device in 41506 41507 41508 41509 41510 41512 41519; do
    MOCK_VENDOR=0x19e5 MOCK_DEVICE=$device portinfo 0 current show mock0 1
    assert_has "$output" "HiSilicon HNS" "inline: 32 bytes" "posts with: ibv_wr_*"
  done
}

@test "portinfo takes neither a neighbouring ID nor another vendor's for HNS" {
  local id
  for id in 0x19e5:{41505,41511,41513,41518,41520} 0x02c9:41506; do
    MOCK_VENDOR=${id%:*} MOCK_DEVICE=${id#*:} portinfo 0 current show mock0 1
    assert_has "$output" generic "inline: 0 bytes" "posts with: ibv_post_send"
  done
}

@test "on HNS, portinfo sends through ibv_wr_*, and inline up to 32 bytes" {
  on_hns 0 current send mock0 1 32
  [ "$stderr" = $'create_qp_ex inline=32\nwr_start\nwr_send\nwr_set_inline_data 32' ]
  on_hns 0 current send mock0 1 33
  [ "$stderr" = $'create_qp_ex inline=32\nwr_start\nwr_send\nwr_set_sge 33' ]
}

@test "on HNS, portinfo sends inline through ibv_post_send where the library or the provider lacks ibv_wr_*" {
  on_hns 0 older send mock0 1 32
  [ "$stderr" = $'create_qp inline=32\npost_send inline 32' ]
  MOCK_NO_WR=1 on_hns 0 current send mock0 1 32
  [ "$stderr" = $'create_qp inline=32\npost_send inline 32' ]
  assert_has "$output" "sent inline with ibv_post_send"
}

@test "on another adapter, portinfo sends nothing inline" {
  portinfo 0 current send mock0 1 1
  [ "$stderr" = $'create_qp inline=0\npost_send sge 1' ]
}
