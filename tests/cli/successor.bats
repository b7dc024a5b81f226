#!/usr/bin/env bats
# What replaced a name that is gone, as explain and diff --source tell it.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets stderr, and runs each test in a subshell

load lib/common
load lib/tiny

# Two tiny kernels under a root of their own, each with its side of cases/successors.
export KFEAT_ROOT=$BATS_FILE_TMPDIR/root
OLD=$KFEAT_ROOT/usr/src/linux-headers-$ROLD
NEW=$KFEAT_ROOT/usr/src/linux-headers-$RNEW

setup_file() {
  tiny_kernel "$OLD" "$ROLD" older
  tiny_kernel "$NEW" "$RNEW" newer
  cp -r "$CASES/successors/old/." "${OLD%-*}-common/include"
  cp -r "$CASES/successors/new/." "${NEW%-*}-common/include"
}

# assert_guess NAME SUCCESSOR REASON: explain gives that successor, with those words in its reason.
assert_guess() {
  kfeat 2 explain "$1" --with-linux "$NEW" --json
  assert_has "$(jq -r '.successor | "<\(.name)> \(.guess) \(.reason)"' <<<"$output")" "<$2> true" "$3"
}

assert_no_guess() {
  kfeat 2 explain "$1" --with-linux "$NEW" --json
  assert_has "$(jq -c '[.former.release, .successor]' <<<"$output")" "[\"$ROLD\",null]"
}

@test "a member's successor is found by its place, its name, or the struct that now holds it" {
  assert_guess 'struct pump.magic' 'struct pump.colour' 'the same type and the same place'
  assert_guess 'struct pump.apptag' 'struct pump.lbat' 'the same type and the same place'
  assert_guess 'struct pump.appmask' 'struct pump.lbatm' 'the same place'
  assert_guess 'struct pump.state' 'struct pump.__state' "in 1 line of the headers' own code"
  assert_guess 'struct pump.p_tank' 'struct pump.p_line' 'its member l_tank'
  assert_guess 'struct pump.stamp' pump_get_stamp 'named after the struct and the member'
  assert_guess 'struct pump.read_only' PUMP_READ_ONLY 'a new constant'
  assert_guess 'struct pump.max_rate' 'struct pump.limits.max_rate' 'limits now holds'
  assert_guess 'struct pump.serial_number' 'struct pump_label.serial_number' 'has gained'
  assert_guess 'struct pump_ops.start_new' 'struct pump_ops.start' "changed to the old one's type"
  assert_guess 'struct hose.bore' 'struct hose.inner_bore' 'a like name'
  assert_guess 'struct pump_motor.rpm' 'struct pump_motor.max_rpm' 'a like name'
  assert_guess 'struct pump_ops.readpage' 'struct pump_ops.read_folio' 'a like name'
}

@test "a function's, a macro's or a type's successor is found by each kind of clue" {
  assert_guess pump_prepare_flow pump_begin_flow 'new in <linux/pump.h>, with a like name, the same signature'
  assert_guess pump_halt pump_stop 'only stood for it'
  assert_guess PUMP_UP FLOW_UP 'only stood for it'
  assert_guess pump_random valve_pick 'the comment on the old one'
  assert_guess pump_copy pump_safe_transfer "in 1 line of the headers' own code"
  assert_guess page_pumped folio_pumped 'for folios'
  assert_guess flush_and_exit valve_flush_and_exit 'one more word'
  assert_guess pump_set_min_rate 'struct pump_limits.min_rate' 'took a value'
  assert_guess pump_lock_motor pump_lock_left_motor 'pump_lock_right_motor is as close'
  assert_guess PUMP_F_IO_STAT FEAT_IO_STAT 'a like name'
  assert_guess 'struct pump_stats' 'struct pump_counters' 'the same list of members'
}

@test "a header's successor is the one that gives its names" {
  assert_guess asm/gauge.h linux/gauge.h "2 of the old header's 2 names"
  assert_guess linux/hose.h linux/valve.h "3 of the old header's 4 names"
}

@test "there is no guess where a newcomer only has the same place, number or name" {
  assert_no_guess pump_drain_all
  assert_no_guess PUMP_F_NOISY
  assert_no_guess pump_is_idle
  assert_no_guess 'struct pump.list'
  assert_no_guess linux/siphon.h
}

@test "explain shows the old declaration and the guess, and the name is still bad input" {
  kfeat 2 explain 'struct pump.apptag' --with-linux "$NEW"
  assert_has "$output" "$ROLD had struct pump.apptag" 'a guess at its successor: struct pump.lbat' \
    "${NEW%-*}-common/include/linux/pump.h:" '__le16 lbat;'
  assert_has "$stderr" 'struct pump has no member apptag'
  kfeat 2 explain pump_drain_all --with-linux "$NEW"
  assert_has "$output" 'the headers point to no successor'
}

@test "with one kernel alone explain makes no guess, and --old-linux names another" {
  export KFEAT_ROOT=$PWD
  kfeat 2 explain asm/gauge.h --with-linux "$NEW"
  [ -z "$output" ]
  assert_has "$stderr" 'with the same file name: linux/gauge.h' --old-linux
  kfeat 2 explain asm/gauge.h --with-linux "$NEW" --old-linux "$OLD"
  assert_has "$output" 'a guess at its successor: linux/gauge.h'
  kfeat 2 explain pump_nothing --with-linux "$NEW" --old-linux "$OLD"
  assert_has "$stderr" "$ROLD has no pump_nothing either"
  kfeat 2 explain pump_stop --with-linux "$NEW" --old-linux ./nowhere
  assert_has "$stderr" nowhere
}

@test "a newer kernel is not searched unasked" {
  kfeat 2 explain pump_begin_flow --with-linux "$OLD"
  [ -z "$output" ]
}

@test "an older kernel that is broken is a notice unless it was asked for" {
  export KFEAT_ROOT=$PWD
  tiny_kernel "usr/src/linux-headers-$ROLD" "$ROLD" older
  echo 'broken' >"usr/src/linux-headers-$ROLD/Makefile"
  kfeat 2 explain strlcpy --with-linux "$NEW"
  assert_has "$stderr" 'was not searched for strlcpy' 'neither declares nor exports it'
  kfeat 3 explain strlcpy --with-linux "$NEW" --old-linux "usr/src/linux-headers-$ROLD"
}

@test "a probe's no has a guess if its subject or its header is gone, and only then reads another kernel" {
  cat >pack.toml <<'EOF'
includes = ["linux/pump.h"]
[MEMBER]
type = "struct pump"
member = "apptag"
[INCLUDE]
includes = ["asm/gauge.h"]
function = "gauge_read"
[ARGS]
function = "pump_stop"
args = 3
[ELSEWHERE]
function = "gauge_read"
EOF
  local target=(--with-linux "$NEW" --probes ./pack.toml)
  kfeat 0 explain MEMBER "${target[@]}" --json
  [ "$(jq -c '[.answer, .successor.name]' <<<"$output")" = '["no","struct pump.lbat"]' ]
  kfeat 0 explain INCLUDE "${target[@]}"
  assert_has "$output" 'a guess at its successor: linux/gauge.h'
  kfeat 0 explain ELSEWHERE "${target[@]}"
  assert_has "$output" '<linux/gauge.h> declares it'
  kfeat 0 explain MEMBER "${target[@]}" --verbose --no-cache
  assert_has "$stderr" "$OLD"
  for name in ARGS ELSEWHERE pump_stop; do
    kfeat 0 explain "$name" "${target[@]}" --verbose --no-cache
    assert_lacks "$output$stderr" "$OLD"
  done
}

@test "diff --source gives the guesses on the terminal, in Markdown and in JSON" {
  mkdir driver
  cat >driver/demo.c <<'EOF'
#include <linux/module.h>
#include <linux/pump.h>
#include <asm/gauge.h>

int demo(struct pump *pump)
{
	pump_drain_all(pump);
	return pump->apptag + pump_prepare_flow(pump, 1, 2);
}
EOF
  for format in --fail-on=drift --markdown; do
    kfeat 1 diff "$OLD" "$NEW" --source driver "$format"
    assert_has "$output" 'a guess at its successor: pump_begin_flow, since' \
      'int pump_begin_flow(struct pump *pump, int rate, long limit);'
  done
  kfeat 1 diff "$OLD" "$NEW" --source driver --json
  diff - <(jq -r '.source[] | "\(.name): \(.successor.name)"' <<<"$output" | sort) <<'EOF'
asm/gauge.h: linux/gauge.h
pump_drain_all: null
pump_prepare_flow: pump_begin_flow
struct pump.apptag: struct pump.lbat
EOF
}
