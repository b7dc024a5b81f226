# The small modules of tests/cases/subjects, and ways to spoil them. Load lib/common first.

PATH=$PATH:/usr/sbin:/sbin

# build_subjects TREE FOLDER [VAR=value...]
build_subjects() {
  cp -r "$CASES/subjects" "$2"
  make -s -j 2 -C "$1" M="$(realpath "$2")" CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS=-g0 "${@:3}" modules
}

# spoil IN OUT EDIT ARGUMENT...: the edits are the methods in spoil.py.
spoil() { /usr/bin/python3 -S "$ROOT/tests/cli/lib/spoil.py" "$@"; }

# with_section IN OUT NAME BYTES: adds a section of zeros, which is loaded as data.
with_section() {
  head -c "$4" /dev/zero >zeros
  "${CROSS_COMPILE-}objcopy" --add-section "$3=zeros" --set-section-flags "$3=alloc,load,data" "$1" "$2"
}

# with_btf IN OUT [OFFSET HEX]: adds BTF that is only a header, and so fits every kernel. The byte
# at that offset is replaced.
with_btf() {
  { printf '\x9f\xeb\1\0\x18'; head -c 19 /dev/zero; } >btf
  [ $# -eq 2 ] || printf '%b' "\\x$4" | dd of=btf bs=1 seek="$3" conv=notrunc status=none
  "${CROSS_COMPILE-}objcopy" --add-section .BTF=btf "$1" "$2"
}

# index_modules ROOT RELEASE
index_modules() { depmod -b "$1" "$2" 2>/dev/null; }
