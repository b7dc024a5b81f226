#!/usr/bin/env bats
# examples/portinfo against a real OpenSM, on a fabric that ibsim simulates: two hosts and a switch.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load lib

PATH=$PATH:/usr/sbin

setup_file() {
  BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR common_setup
  build_portinfo build
}

# The simulator has Unix sockets of this test's own; a server name would send its clients to TCP.
setup() {
  common_setup
  unset IBSIM_SERVER_NAME IBSIM_SERVER_PORT
  export IBSIM_SOCKNAME=kfeat-$BASHPID OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD
  daemons=()
  start ibsim --start --no-console "$BATS_TEST_DIRNAME/fabric.net"
  await grep -q "@$IBSIM_SOCKNAME:ctl" /proc/net/unix
}

# Neither has anything to save, and OpenSM takes seconds over a polite exit.
teardown() {
  kill -KILL "${daemons[@]}"
  wait "${daemons[@]}" 2>/dev/null || true
  cat ./*.log
}

start() {
  "$@" </dev/null >>daemons.log 2>&1 3>&- &
  daemons+=($!)
}

await() {
  local tries
  for ((tries = 0; tries < 600; tries++)); do
    if "$@"; then return; fi
    sleep 0.1
  done
  echo "never true: $*" >&2
  return 1
}

# start_opensm LMC
start_opensm() {
  SIM_HOST=switch start ibsim-run opensm --config /dev/null -l "$1" -d 2 --log_file "$PWD/opensm.log"
  await grep -qs 'SUBNET UP' opensm.log
}

# paths STATUS HOST PEER_LID
paths() {
  SIM_HOST=$2 run "-$1" --separate-stderr timeout 60 ibsim-run "$BATS_FILE_TMPDIR/build/portinfo" paths ibsim0 1 "$3"
}

# lid_of HOST: as the host itself reports it, while it asks about a LID that nobody has.
lid_of() {
  paths 1 "$1" 0x4000
  sed -n 's/^lid: //p' <<<"$output"
}

@test "under opensm -l 0, one pair of LIDs has a path between two ports" {
  start_opensm 0
  paths 0 near "$(lid_of far)"
  assert_has "$output" "lmc: 0" "1 of 1 LID pairs have a path"
}

@test "under opensm -l 2, sixteen pairs of LIDs have a path between two ports" {
  local near far
  start_opensm 2
  near=$(lid_of near)
  far=$(lid_of far)
  [ "$near" -ne "$far" ]
  paths 0 near "$far"
  assert_has "$output" "lmc: 2" "$near -> $far: path" "$((near + 3)) -> $((far + 3)): path" \
    "16 of 16 LID pairs have a path"
}

@test "OpenSM has no path to a LID that nobody has" {
  start_opensm 2
  paths 1 near 0x4000
  assert_has "$output" "0 of 16 LID pairs have a path"
}

@test "portinfo says so when no subnet manager has run" {
  paths 1 near 2
  assert_has "$stderr" "no subnet manager has brought up ibsim0/1"
}
