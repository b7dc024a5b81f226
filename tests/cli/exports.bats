#!/usr/bin/env bats
# How Module.symvers is read, and what happens without it.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed

# The tests rewrite this OFED's Module.symvers; its headers stay, and so do their cached answers.
setup() {
  common_setup
  OFED=$BATS_FILE_TMPDIR/ofed
  make_ofed "$OFED" "$KOLD"
}

configure() { kfeat "$1" configure --with-linux "$KOLD" --with-o2ib "$OFED" --probes ./pack.toml "${@:2}"; }

@test "every column order of Module.symvers gives the same answers" {
  printf '%b\n' '0x00000001\tfour\tm\tEXPORT_SYMBOL_GPL' \
    '0x00000002\tthird\tEARLY\tm\tEXPORT_SYMBOL_GPL' '0x00000003\tthird_empty\t\tm\tEXPORT_SYMBOL' \
    '0x00000004\tlast\tm\tEXPORT_SYMBOL\tLATE' '0x00000000\tno_crc\t/home/josé/m\tEXPORT_SYMBOL\t' \
    '0x00000005\tfuture\tm\tEXPORT_SYMBOL_GPL_FUTURE' \
    '0x00000006\treserved\tm\tEXPORT_SYMBOL_GPL\tmodule:kvm,kvm-*' >>"$OFED/Module.symvers"
  local symbol
  for symbol in four third third_empty last no_crc future reserved; do
    echo "ANY_$symbol = { exported = '$symbol' }"
    echo "FREE_$symbol = { exported = '$symbol', gpl = false }"
  done >pack.toml
  configure 0
  assert_answers ANY_{four,third,third_empty,last,no_crc,future}=yes ANY_reserved=no \
    FREE_{third_empty,last,no_crc,future}=yes FREE_{four,third,reserved}=no
  assert_has "$(reason ANY_reserved)" 'reserved for the modules kvm,kvm-*'
  [ "$(jq -c '.results | [.ANY_third, .ANY_last, .ANY_third_empty | .namespaces]' kfeat.json)" = \
    '[["EARLY"],["LATE"],null]' ]
}

@test "a damaged Module.symvers is broken, with its line" {
  echo 'ANY = { exported = "kfree" }' >pack.toml
  sed -i '3s/\t.*//' "$OFED/Module.symvers"
  configure 3
  assert_has "$stderr" "$OFED/Module.symvers:3:"
}

@test "without Module.symvers the probes that need it are broken, or skipped with --no-symvers" {
  rm "$OFED/Module.symvers"
  cat >pack.toml <<'TOML'
GATE = { all = ["HAVE_O2IB"] }
EXPORTED = { exported = "kfree" }
NOT_EXPORTED = { all = ["!EXPORTED"] }
LINKS = { code = "", link = true }
TOML
  configure 3
  assert_has "$stderr" 'Module.symvers is missing' --no-symvers
  configure 0 --no-symvers
  assert_answers GATE=yes EXPORTED=skipped NOT_EXPORTED=skipped LINKS=skipped
  grep -qx 'KFEAT_SYMVERS :=' kfeat.mk
}
