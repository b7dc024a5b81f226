#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed
load lib/drift

# Two OFEDs for one kernel whose rdma/demo.h differ in every way, and a module that uses all of it.
demo() {
  make_ofed old "$KOLD"
  make_ofed new "$KOLD"
  cp -r "$CASES"/drift/old/. old/include/rdma
  cp -r "$CASES"/drift/new/. new/include/rdma
  cp -r "$CASES/drift/module" .
  for symbol in demo_unexported demo_same demo_arity demo_retyped demo_wrapped demo_gpl; do
    ofed_export old "$symbol"
  done
  for symbol in demo_same demo_arity demo_retyped demo_wrapped_node demo_moved demo_guarded; do
    ofed_export new "$symbol"
  done
  ofed_export new demo_gpl EXPORT_SYMBOL_GPL
  sed -i 's/^0x0fed0001/0x0fed0002/' new/Module.symvers
  DEMO=("$KOLD" "$KOLD" --old-o2ib ./old --new-o2ib ./new --probes ./module/pack.toml --source module)
}

@test "each kind of drift in an OFED is found, and each harmless change is passed over" {
  demo
  kfeat 1 diff "${DEMO[@]}" --json
  assert_drift module
  # NULL fits any pointer, and an integer for a pointer is only a warning to this compiler.
  [ "$(jq -c '[.source[] | select(.breaks | not).name]' <<<"$output")" = '["demo_retyped","struct demo_queue.poll"]' ]
  [ "$(jq -c '.source[] | select(.change == "moved") | .old.changed + .new.changed' <<<"$output" | sort -u)" = '[]' ]
}

@test "--suggest prints a pack in which every probe tells the sides apart" {
  demo
  kfeat 1 diff "${DEMO[@]}" --suggest
  assert_lacks "$output" "No probe was found"
  assert_has "$output" '[HAVE_DEMO_MOVED_IN_RDMA_DEMO_EXTRA_H]' '[HAVE_DEMO_ARITY_2ARGS]'
  echo "$output" >suggested.toml
  kfeat 1 diff "$KOLD" "$KOLD" --old-o2ib ./old --new-o2ib ./new --probes ./suggested.toml --json
  [ "$(jq -r '.probes | keys[]' <<<"$output" | sort)" = "$(sed -n 's/^\[\(.*\)\]$/\1/p' suggested.toml | sort)" ]
}

@test "--suggest names the header that declares the subject, on each side" {
  make_ofed old "$KOLD"
  make_ofed new "$KOLD"
  echo '#include <rdma/first.h>' | tee old/include/rdma/outer.h >new/include/rdma/outer.h
  echo '#include <rdma/second.h>' >>new/include/rdma/outer.h
  echo 'int demo_gone(void); int demo_moving(int);' >old/include/rdma/first.h
  touch new/include/rdma/first.h
  echo 'int demo_moving(int, int);' >new/include/rdma/second.h
  mkdir module
  printf '%s\n' '#include <rdma/outer.h>' 'int f(void) { return demo_gone() + demo_moving(1); }' >module/a.c
  local sides=("$KOLD" "$KOLD" --old-o2ib ./old --new-o2ib ./new --no-symvers --source module)
  kfeat 1 diff "${sides[@]}" --probes "$CASES/drift/driver/pack.toml" --suggest
  assert_lacks "$output" outer.h
  echo "$output" >suggested.toml

  # A stack between the two has the new form in the old header, and the function that later goes.
  cp -r old between
  echo 'int demo_gone(void); int demo_moving(int, int);' >between/include/rdma/first.h
  : >between/include/rdma/outer.h
  for stack in old:yes:no between:yes:yes new:no:yes; do
    IFS=: read -r folder gone moving <<<"$stack"
    kfeat 0 configure --with-linux "$KOLD" --with-o2ib "./$folder" --probes ./suggested.toml
    assert_answers "HAVE_DEMO_GONE=$gone" "HAVE_DEMO_MOVING_2ARGS=$moving"
  done
}

@test "--source refuses a saved side and a folder with no C, and --suggest needs it" {
  kfeat 2 diff old.json "$KOLD" --source .
  assert_has "$stderr" "needs the headers of both sides"
  kfeat 2 diff "$KOLD" "$KOLD" --probes "$CASES/drift/driver/pack.toml" --source .
  assert_has "$stderr" "holds no C files"
  kfeat 2 diff "$KOLD" "$KNEW" --suggest
  assert_has "$stderr" "--suggest needs --source"
}
