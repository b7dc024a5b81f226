#!/usr/bin/env bats
# Debian's dkms builds the example, in trees of the test's own.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common
load ../cli/lib/lnd

@test "DKMS builds the example for a kernel other than the running one, with no kfeat and no Python" {
  local release=$R612 before folder
  [ "$(uname -r)" != "$release" ] || release=$R61
  before=$(ls -A /var/lib/dkms)
  copy_lnd source/lnd-1.0
  mkdir bin tree
  for folder in /usr/bin /usr/sbin; do
    find "$folder" -mindepth 1 -maxdepth 1 ! -name 'kfeat*' ! -name '*python*' -exec ln -sf -t bin {} +
  done
  [ -e bin/dkms ]

  # Left to itself, dkms would make a signing key in /var/lib/dkms.
  run env -u KFEAT PATH="$PWD/bin" mok_signing_key="$PWD/mok.key" mok_certificate="$PWD/mok.pub" \
    dkms build lnd/1.0 -k "$release" -j 2 --dkmstree "$PWD/tree" --sourcetree "$PWD/source"
  echo "$output"
  find tree -name make.log -exec cat {} + | tee make.log
  [ "$status" -eq 0 ]

  run -1 grep -i warning make.log
  assert_has "$(<make.log)" ./kfeat-configure 'wrote kfeat_config.h, kfeat.mk, kfeat.cmake, kfeat.sh'$'\n'
  assert_has "$(modinfo -F vermagic tree/lnd/1.0/"$release"/*/module/lnd.ko*)" "$release "
  kfeat 0 verify tree/lnd/1.0/"$release"/*/module/lnd.ko* --with-linux "$release"
  [ "$(ls -A /var/lib/dkms)" = "$before" ]
}
