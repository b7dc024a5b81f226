# Runs the exported script as on a machine without kfeat. Load lib/common first.
# shellcheck disable=SC2154  # bats sets status, output and stderr

OUTPUTS=(kfeat_config.h kfeat.mk kfeat.cmake kfeat.sh)

# bare_path dash|busybox: prints a folder that holds only what a module's build needs anyway. With
# busybox, the shell, sed, awk and the small tools are all its own.
bare_path() {
  local folder=$BATS_RUN_TMPDIR/bare-$1 new tool program
  if [ ! -d "$folder" ]; then
    new=$(mktemp -d "$folder.XXXXXX")
    for tool in make gcc gcc-12 x86_64-linux-gnu-gcc-12 {,x86_64-linux-gnu-}{as,ld,ar,nm,objcopy,objdump,readelf}; do
      ln -s "$(type -P "$tool")" "$new/$tool"
    done
    for tool in sed awk basename cat cut dirname echo env expr false head ls mkdir mktemp mv nproc printf \
      readlink rm sleep sort tail test timeout touch tr true uname wc; do
      program=$tool
      if [ "$1" = busybox ] && busybox --list | grep -x "$tool" >/dev/null; then program=busybox; fi
      ln -s "$(type -P "$program")" "$new/$tool"
    done
    ln -s "$(type -P "$1")" "$new/sh"
    mv -T "$new" "$folder" 2>/dev/null || rm -r "$new"
  fi
  echo "$folder"
}

# export_packs PACK...: writes ./kfeat-configure, and keeps the packs for assert_same_outputs.
export_packs() {
  local pack
  EXPORTED=()
  for pack; do EXPORTED+=(--probes "$pack"); done
  kfeat 0 export "${EXPORTED[@]}" -o .
}

# script STATUS ARGS...: runs ./kfeat-configure under $SCRIPT_SHELL, which is dash unless set, expects
# that exit status, and sets $output and $stderr.
script() {
  local expected=$1 path
  shift
  path=$(bare_path "${SCRIPT_SHELL:-dash}")
  run --separate-stderr "${RUN_UNDER[@]}" env -u KFEAT PATH="${MORE_PATH:+$MORE_PATH:}$path" "$path/sh" ./kfeat-configure "$@"
  [ "$status" -eq "$expected" ] && return
  printf 'kfeat-configure %s\nexited %s, not %s\n%s\n%s\n' "$*" "$status" "$expected" "$output" "$stderr" >&2
  return 1
}

# assert_same_outputs ARGS...: the script's outputs, in ./ours, are kfeat's byte for byte.
assert_same_outputs() {
  kfeat 0 configure "${EXPORTED[@]}" "$@"
  script 0 "$@" -o ours
  local name
  for name in "${OUTPUTS[@]}"; do diff -a "$name" "ours/$name" || return; done
}

# assert_same_failure STATUS ARGS...: both exit so, and write nothing. $stderr is the script's.
assert_same_failure() {
  local expected=$1
  shift
  kfeat "$expected" configure "${EXPORTED[@]}" "$@" -o unwritten
  script "$expected" "$@" -o unwritten
  [ ! -e unwritten ]
}

# both_under_make WORD...: runs kfeat and the script from a make that has these words.
# shellcheck disable=SC2016  # make expands the variables
both_under_make() {
  printf 'all:\n\t%s\n\t%s\n' "$KFEAT configure -q --probes ./pack.toml \$(ARGS)" \
    'KFEAT=no sh kfeat-configure -q -o ours $(ARGS)' >outer.mk
  make -s -f outer.mk "$@"
  diff kfeat_config.h ours/kfeat_config.h
  diff kfeat.mk ours/kfeat.mk
}

# own_objects: ./objects is $KERNEL without a Makefile, as Yocto keeps it.
own_objects() {
  mkdir objects
  ln -s "$KERNEL"/{.config,.kernelvariables,Module.symvers,arch,include,scripts,tools} objects/
}
