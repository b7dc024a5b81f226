# Records what a kernel and kfeat verify each say about every subject, and compares the two. Each
# kernel has a VM folder in $KERNELS, and the comparisons work on the one that is the current folder.
# shellcheck disable=SC2154  # subject_arguments sets subject

KERNELS=$BATS_FILE_TMPDIR/kernels

# record_verdicts NAME IMAGE ARGUMENT...: the arguments are kfeat's. The subjects are built in the
# tree that follows --with-linux, with the VAR=value among them.
record_verdicts() {
  local vm=$KERNELS/$1 image=$2 argument previous='' tree variables=() file name status
  export CROSS_COMPILE=
  shift 2
  for argument; do
    [ "$previous" != --with-linux ] || tree=$argument
    [[ $argument != [A-Z]*=* ]] || variables+=("$argument")
    [[ $argument != CROSS_COMPILE=* ]] || CROSS_COMPILE=${argument#*=}
    previous=$argument
  done
  mkdir -p "$vm/verify"
  cd "$vm" || return
  cp "${tree:?each kernel needs --with-linux TREE}/include/generated/uapi/linux/version.h" .
  make_subjects "$tree" "${variables[@]}"
  # verify knows of built-in modules only from a modules root, which these kernels come without.
  rm subjects/name-builtin.ko
  vm_create_bare "$vm" "$image" "$(has_option ARM64 && echo arm64 || echo x86_64)"
  add_subjects "$vm"
  VM_SECONDS=600 vm_run "$vm" "$ROOT/tests/vm/subjects-guest.sh"
  for file in subjects/*.ko*; do
    name=$(basename "${file%.ko*}")
    subject_arguments "$vm" "$name"
    status=0
    "$KFEAT" verify "${subject[@]}" "$@" >"verify/$name.output" 2>&1 || status=$?
    echo "$status" >"verify/$name.status"
  done
}

version_macro() { awk -v name="$1" '$2 == name { value = $3 } END { print value + 0 }' version.h; }

# is_linux X.Y, is_rhel X.Y: whether the kernel is that version or a later one.
is_linux() { (($(version_macro LINUX_VERSION_CODE) >= (${1%.*} << 16 | ${1#*.} << 8))); }
is_rhel() { (($(version_macro RHEL_MAJOR) * 100 + $(version_macro RHEL_MINOR) >= ${1%.*} * 100 + ${1#*.})); }

# verify_verdict SUBJECT: succeeded or failed, as the guest would put it. It is "open" for the two
# doubts that docs/verify.md allows here: an unknown key, and a rule that may have been backported.
verify_verdict() {
  case $(<"verify/$1.status"):$(<"verify/$1.output") in
    0:*"will not load with kmod 31"* | 1:*) echo failed ;;
    0:*) echo succeeded ;;
    3:*"may not trust"*) echo open ;;
    3:*"the headers do not show if"*) if is_rhel 7.0; then echo nothing; else echo open; fi ;;
    *) echo nothing ;;
  esac
}

# disagreements: prints both sides' words for each subject on which they differ.
disagreements() {
  local file name verdict
  for file in subjects/*.ko*; do
    name=$(basename "${file%.ko*}")
    verdict=$(verify_verdict "$name")
    [[ $verdict != open && $verdict != "$(<"out/$name.result")" ]] || continue
    echo "${PWD##*/}: $name $(<"out/$name.result"), and verify exited $(<"verify/$name.status")"
    cat "out/$name".{output,log} "verify/$name.output"
  done
}

# verify_said STATUS SUBJECT PART
verify_said() {
  assert_has "$2 exited $(<"verify/$2.status"): $(<"verify/$2.output")" "$2 exited $1:" "$3"
}

# loads SUBJECT...
loads() {
  local name
  for name; do
    assert_step "$PWD" "$name" succeeded
    verify_said 0 "$name" "will load"
  done
}

# refuses KERNEL_SAYS VERIFY_SAYS SUBJECT...
refuses() {
  local name
  for name in "${@:3}"; do
    assert_step "$PWD" "$name" failed "$1"
    verify_said 1 "$name" "$2"
  done
}

# cannot_unpack VERIFY_SAYS SUBJECT...
cannot_unpack() {
  local name
  for name in "${@:2}"; do
    assert_step "$PWD" "$name" failed
    verify_said 0 "$name" "$1"
  done
}

# where CONDITION COMMAND...: runs the command on each kernel that meets the condition, and there
# must be one. Those that demand a signature are left out, since they refuse before they look.
where() {
  local kernel found=0
  for kernel in "$KERNELS"/*; do
    cd "$kernel" || return
    if has_option MODULE_SIG_FORCE || ! eval "$1"; then continue; fi
    echo "on ${kernel##*/}: ${*:2}"
    "${@:2}"
    found=1
  done
  [ "$found" = 1 ] || { echo "KFEAT_EXTRA_KERNELS lacks a kernel for: $1" >&2; return 1; }
}

# only_where CONDITION refuses KERNEL_SAYS VERIFY_SAYS SUBJECT...: and the other kernels load them.
only_where() {
  where "$@"
  where "! { $1; }" loads "${@:5}"
}
