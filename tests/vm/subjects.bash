# Makes ./subjects: good and bad modules for each of the loader's rules. The guest loads what is in
# NAME.needs before NAME.ko. Load ../cli/lib/subjects first. For arm64, set CROSS_COMPILE.

# has_option NAME: whether ./config, the kernel's configuration, has CONFIG_NAME.
has_option() { grep -qx "CONFIG_$1=y" config; }

# variant NAME EDIT ARGUMENT...: the good module with one edit.
variant() { spoil subjects/good.ko "subjects/$1.ko" "${@:2}"; }

identity_subjects() {
  local tree=$1 release=$2 crc
  if has_option MODVERSIONS; then
    crc=$(awk '$2 == "dma_buf_put" { print $1 }' "$tree/Module.symvers")
    variant crc replace "\\x${crc:8:2}\\x${crc:6:2}\\x${crc:4:2}\\x${crc:2:2}" '\x01\x02\x03\x04'
    spoil built/owner.ko subjects/no-export-crcs.ko share_name __kcrctab .comment
  fi
  variant unknown replace dma_buf_put dma_buf_pux
  variant vermagic replace ' SMP ' ' UMP '
  variant release replace "vermagic=$release" "vermagic=9${release:1}"
  variant proprietary modinfo license Proprietary
  variant namespace modinfo import_ns ANOTHER
  variant taint-name rename lve
  variant name-builtin rename tcp_cubic
  variant livepatch modinfo livepatch Y
}

elf_subjects() {
  variant shared-object header type 3
  variant other-machine header machine "$(has_option ARM64 && echo 62 || echo 183)"
  variant null-section section '' address 1
  variant cut-short section .comment size 0x100000
  variant no-strings section .symtab link 0
  "${CROSS_COMPILE-}strip" --strip-all -o subjects/stripped.ko subjects/good.ko
  "${CROSS_COMPILE-}strip" --strip-unneeded -o subjects/unneeded.ko built/owner.ko
  variant common symbol subject_spare section 0xfff2
  spoil subjects/common.ko subjects/common-lto.ko replace subject_spare __gnu_lto_one
}

section_subjects() {
  variant unloaded-struct section .gnu.linkonce.this_module flags 1
  variant struct-size section .gnu.linkonce.this_module size +64
  variant two-modinfos share_name .comment .modinfo
  variant two-structs copy_section .comment .gnu.linkonce.this_module
  variant two-symbol-tables copy_section .comment .symtab
  variant writable-code section .data flags 7
  with_section subjects/good.ko subjects/percpu-large.ko .data..percpu 8193
  with_section subjects/good.ko subjects/percpu-small.ko .data..percpu 64
  # One byte is too short for a pointer, so the kernel finds no constructor to call.
  with_section subjects/good.ko subjects/ctors.ko .ctors 1
  with_section subjects/good.ko subjects/init-array.ko .init_array 1
  with_section subjects/ctors.ko subjects/ctors-and-init-array.ko .init_array 1
}

btf_subjects() {
  with_btf subjects/good.ko subjects/btf.ko
  with_btf subjects/good.ko subjects/btf-magic.ko 0 00
  with_btf subjects/good.ko subjects/btf-version.ko 2 02
  with_btf subjects/good.ko subjects/btf-flags.ko 3 80
  with_btf subjects/good.ko subjects/btf-header-length.ko 4 40
  with_btf subjects/good.ko subjects/btf-types-length.ko 12 40
  with_btf subjects/good.ko subjects/btf-strings-length.ko 20 40
}

x86_subjects() {
  variant relocation-got relocation .pointer 9
  variant relocation-narrow relocation .pointer 10
  variant relocation-pc64 relocation .pointer 24
  variant relocation-plt32 relocation .pointer 4
}

arm64_subjects() {
  local type
  variant relocation-got relocation .pointer 311
  variant relocation-narrow relocation .pointer 258
  variant relocation-pc64 relocation .pointer 260
  # The types at each end of the ranges that the loader knows, and the other narrow ones.
  for type in 256 259 263 265 267 269 280 281 282 293 294 298 299 300; do
    variant "relocation-$type" relocation .pointer "$type"
  done
  variant no-plt share_name .plt .comment
  variant no-init-plt share_name .init.plt .comment
  variant no-trampoline share_name .text.ftrace_trampoline .comment
}

relocation_subjects() {
  if has_option ARM64; then arm64_subjects; else x86_subjects; fi
  variant relocation-filled fill .pointer
  variant relocation-rel section .rela.pointer type 9
  spoil subjects/relocation-got.ko subjects/relocation-unloaded.ko section .pointer flags 0
}

# The marker is the last 28 bytes of a signed module, and a trailer of 12 comes before it.
signature_subjects() {
  local length sign=("$K61/scripts/sign-file" sha256)
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem 2>/dev/null
  "${sign[@]}" key.pem cert.pem subjects/good.ko subjects/signed.ko
  if has_option MODULE_SIG_FORCE; then
    "${sign[@]}" "$1"/certs/signing_key.{pem,x509} subjects/good.ko subjects/signed-trusted.ko
  fi
  length=$(($(stat -c %s subjects/signed.ko) - $(stat -c %s subjects/good.ko)))
  spoil subjects/signed.ko subjects/signature-long.ko from_end 32 1
  spoil subjects/signed.ko subjects/signature-type.ko from_end 38 1
  spoil subjects/signed.ko subjects/signature-fields.ko from_end 40 1
  spoil subjects/signed.ko subjects/signature-junk.ko from_end "$length" 0
}

# chain NAME [EDIT ARGUMENT...]: user.ko, with that edit, and the two modules that it needs.
chain() {
  mkdir "subjects/$1.needs"
  cp built/{owner.ko,middle.ko,Module.symvers} "subjects/$1.needs"
  cp built/user.ko "subjects/$1.ko"
  [ $# -eq 1 ] || spoil built/user.ko "subjects/$1.ko" "${@:2}"
}

# make_proprietary NAME MODULE: changes the licence of a module that the subject needs.
make_proprietary() { spoil "built/$2.ko" "subjects/$1.needs/$2.ko" modinfo license Proprietary; }

chain_subjects() {
  local name
  chain chain
  chain taint-direct
  chain taint-weak-gpl symbol get_task_mm info 0x20
  chain taint-weak-proprietary symbol mid_entry info 0x20
  for name in taint-direct taint-weak-{gpl,proprietary}; do make_proprietary "$name" middle; done
  chain taint-inherited
  make_proprietary taint-inherited owner
  cp -r subjects/taint-inherited.needs subjects/taint-alone.needs
  mv subjects/taint-alone.needs/middle.ko subjects/taint-alone.ko

  chain name-needed rename owner
  chain duplicate-kernel replace use_entry ktime_get
  chain duplicate-needed replace use_entry mid_entry
  chain duplicate-indirect replace use_entry own_entry
  chain duplicate-unneeded replace use_entry own_entry
  "${CROSS_COMPILE-}strip" --strip-unneeded subjects/duplicate-unneeded.ko
}

# pair NAME [EDIT ARGUMENT...]: pair.ko, with that edit, and the two modules that it needs.
pair() {
  mkdir "subjects/$1.needs"
  cp built/{owner.ko,rival.ko,Module.symvers} "subjects/$1.needs"
  cp built/pair.ko "subjects/$1.ko"
  [ $# -eq 1 ] || spoil built/pair.ko "subjects/$1.ko" "${@:2}"
}

reserved_subjects() {
  pair reserved-listed
  pair reserved-pattern rename kin_one
  pair reserved-unlisted rename pairs
  pair reserved-imported modinfo import_ns 'module:pair,kin-*'
}

# Only a modules root makes verify judge the needed modules too, so these get one each.
dependency_subjects() {
  local name
  chain dependency-chain
  chain dependency-broken
  spoil built/owner.ko subjects/dependency-broken.needs/owner.ko replace ' SMP ' ' UMP '
  pair dependency-pair
  pair dependency-clash
  spoil built/rival.ko subjects/dependency-clash.needs/rival.ko replace any_spare own_spare
  for name in dependency-{chain,broken,pair,clash}; do
    mkdir -p "roots/$name/lib/modules/$1"
    cp "subjects/$name.needs"/*.ko "roots/$name/lib/modules/$1"
    index_modules "roots/$name" "$1"
  done
}

xz_subjects() {
  local name
  for name in crc32 none crc64 sha256; do
    xz -0 --check="$name" <subjects/good.ko >"subjects/xz-$name.ko.xz"
  done
  # With threads, xz also records the sizes, which come before the filters.
  for name in x86 delta sparc; do
    xz --threads=2 --check=crc32 "--$name" --lzma2=preset=0 <subjects/good.ko >"subjects/xz-$name.ko.xz"
  done
}

# gzip_variant NAME FLAGS FIELD: the good module, with an optional field in its gzip header.
gzip_variant() {
  { printf '\x1f\x8b\x08%b\0\0\0\0\0\3%b' "$2" "$3"; tail -c +11 subjects/gzip-plain.ko.gz; } \
    >"subjects/gzip-$1.ko.gz"
}

gzip_subjects() {
  gzip -n <subjects/good.ko >subjects/gzip-plain.ko.gz
  gzip_variant name '\x08' 'good.ko\0'
  gzip_variant checksum '\x02' '\xa7\x77'
  gzip_variant extra '\x04' '\x04\0kf\0\0'
  gzip_variant comment '\x10' 'comment\0'
  gzip --test subjects/*.gz
}

# make_subjects TREE [VAR=value...]
make_subjects() {
  local release
  release=$(cut -d '"' -f 2 "$1/include/generated/utsrelease.h")
  cp "$1/.config" config
  build_subjects "$1" built WITH_PAIR=m "${@:2}"
  mkdir subjects
  cp built/subject.ko subjects/good.ko
  identity_subjects "$1" "$release"
  elf_subjects
  section_subjects
  btf_subjects
  relocation_subjects
  signature_subjects "$1"
  chain_subjects
  reserved_subjects
  dependency_subjects "$release"
  if has_option MODULE_DECOMPRESS && has_option MODULE_COMPRESS_XZ; then xz_subjects; fi
  if has_option MODULE_DECOMPRESS && has_option MODULE_COMPRESS_GZIP; then gzip_subjects; fi
}

# add_subjects VM: puts VM/subjects into the guest, with the program that loads the packed ones.
add_subjects() {
  cp -r "$1/subjects" "$1/initramfs"
  "${CROSS_COMPILE-}gcc" -static -o "$1/initramfs/bin/load_packed" "$ROOT/tests/vm/load_packed.c"
}

# subject_arguments VM SUBJECT: sets the array `subject` to its file, and the options that show
# verify the modules that the guest loaded first.
subject_arguments() {
  subject=("$1/subjects/$2".ko*)
  if [ -d "$1/roots/$2" ]; then
    subject+=(--modules-root "$1/roots/$2")
  elif [ -d "$1/subjects/$2.needs" ]; then
    subject+=(--symvers "$1/subjects/$2.needs/Module.symvers")
  fi
}
