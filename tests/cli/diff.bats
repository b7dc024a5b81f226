#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed

setup() {
  common_setup
  cat >pack.toml <<'EOF'
includes = ["linux/device.h", "linux/mm.h"]
[CLASS_CREATE_1ARG]
function = "class_create"
args = 1
[GUP_ARITY]
arity = "get_user_pages"
[STRLCPY]
function = "strlcpy"
[ITERATE]
type = "struct file_operations"
member = "iterate"
[KFREE]
function = "kfree"
EOF
}

@test "the probes that differ between two kernels are shown with the changed parameter marked" {
  kfeat 1 diff "$KOLD" "$KNEW" --probes ./pack.toml
  assert_has "$output" "CLASS_CREATE_1ARG: no -> yes" "GUP_ARITY: 5 -> 4" "STRLCPY: yes -> no" \
    "ITERATE: yes -> no" "no iterate" "$KNEW_COMMON/include/linux/mm.h:" "^^^^^" "4 of 5 probes differ"
  assert_lacks "$output" KFREE
  kfeat 1 diff "$KOLD" "$KNEW" --probes ./pack.toml --json
  [ "$(jq -c '.probes.GUP_ARITY | [.old.changed, .new.changed]' <<<"$output")" = '[["struct vm_area_struct **vmas"],[]]' ]
  kfeat 1 diff "$KOLD" "$KNEW" --probes ./pack.toml --markdown
  assert_has "$output" "## Header drift" "### \`STRLCPY\`" '```diff'
}

@test "a saved kfeat.json stands for either side, and keeps its declarations" {
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml -o old
  kfeat 0 configure --with-linux "$KNEW" --probes ./pack.toml -o new
  kfeat 0 diff old/kfeat.json "$KOLD" --probes ./pack.toml
  kfeat 1 diff old/kfeat.json "$KNEW" --probes ./pack.toml
  assert_has "$output" "4 of 5 probes differ"
  kfeat 1 diff old/kfeat.json new/kfeat.json
  assert_has "$output" "4 of 5 probes differ" "**vmas"
  jq 'del(.results.KFREE)' old/kfeat.json >fewer.json
  mv fewer.json baseline
  kfeat 0 diff baseline old/kfeat.json
  assert_has "$stderr" "only the new side has them: KFREE"
  echo '{' >bad.json
  kfeat 2 diff bad.json old/kfeat.json
  assert_has "$stderr" bad.json
}

@test "a kernel differs from an OFED, and each declaration is marked with its owner" {
  make_ofed ofed "$KOLD"
  ofed_four_argument_create_id ofed
  printf '%s\n' '[CREATE_ID]' 'includes = ["rdma/rdma_cm.h"]' 'arity = "rdma_create_id"' >pack.toml
  kfeat 1 diff "$KOLD" "$KOLD" --old-o2ib kernel --new-o2ib ./ofed --probes ./pack.toml
  assert_has "$output" "CREATE_ID: 5 -> 4" "(the kernel's)" "ofed/include/rdma/rdma_cm.h:" "(the OFED's)"
}

@test "each side has its own Kbuild variables" {
  printf '%s\n' '[SIDE]' 'constant = "ONLY_NEW"' >pack.toml
  kfeat 1 diff "$KOLD" "$KOLD" --without-o2ib --new-make KCFLAGS=-DONLY_NEW --probes ./pack.toml
  assert_has "$output" "SIDE: no -> yes"
}

@test "a probe that was not asked for want of Module.symvers is no drift, nor is what builds on it" {
  cat >pack.toml <<'EOF'
[HAVE_EXPORT]
exported = "kfree"
[HAVE_AFTER]
requires = ["HAVE_EXPORT"]
kconfig = "CONFIG_MODULES"
[HAVE_EITHER]
any = ["HAVE_AFTER", "!HAVE_EXPORT"]
[HAVE_RUST]
kconfig = "CONFIG_HAVE_RUST"
[HAVE_WITH_RUST]
requires = ["HAVE_EXPORT", "HAVE_RUST"]
kconfig = "CONFIG_MODULES"
EOF
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml -o asked
  kfeat 0 configure --with-linux "$KOLD" --probes ./pack.toml -o unasked --no-symvers
  jq 'del(.results[].not_asked)' unasked/kfeat.json >first-release.json
  for saved in unasked/kfeat.json first-release.json; do
    kfeat 0 diff asked/kfeat.json "$saved"
    assert_has "$output" "0 of 1 probe differ; 4 not compared"
  done

  # A skip that follows from a changed answer is drift.
  sed -i 's/CONFIG_HAVE_RUST/CONFIG_NO_SUCH/' pack.toml
  kfeat 1 diff asked/kfeat.json "$KOLD" --probes ./pack.toml --no-symvers --json
  [ "$(jq -c '[(.probes | keys), .not_compared]' <<<"$output")" = \
    '[["HAVE_RUST","HAVE_WITH_RUST"],["HAVE_EXPORT","HAVE_AFTER","HAVE_EITHER"]]' ]
}
