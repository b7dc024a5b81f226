# Makes ./subjects: good and bad modules for each of the loader's rules. The guest loads what is in
# NAME.needs before NAME.ko. Load ../cli/lib/subjects first.

# variant NAME EDIT ARGUMENT...: the good module with one edit.
variant() { spoil subjects/good.ko "subjects/$1.ko" "${@:2}"; }

identity_subjects() {
  local tree=$1 release=$2 crc
  crc=$(awk '$2 == "dma_buf_put" { print $1 }' "$tree/Module.symvers")
  variant crc replace "\\x${crc:8:2}\\x${crc:6:2}\\x${crc:4:2}\\x${crc:2:2}" '\x01\x02\x03\x04'
  variant unknown replace dma_buf_put dma_buf_pux
  variant vermagic replace ' SMP ' ' UMP '
  variant release replace "vermagic=$release" "vermagic=9${release:1}"
  variant proprietary modinfo license Proprietary
  variant namespace modinfo import_ns ANOTHER
  variant taint-name rename lve
  variant name-builtin rename tcp_cubic
  variant livepatch modinfo livepatch Y
  objcopy --remove-section __kcrctab built/owner.ko subjects/no-export-crcs.ko
}

elf_subjects() {
  variant shared-object header type 3
  variant arm64 header machine 183
  variant null-section section '' address 1
  variant cut-short section .comment size 0x100000
  variant no-strings section .symtab link 0
  strip --strip-all -o subjects/stripped.ko subjects/good.ko
  strip --strip-unneeded -o subjects/unneeded.ko built/owner.ko
  variant common symbol subject_spare section 0xfff2
  spoil subjects/common.ko subjects/common-lto.ko replace subject_spare __gnu_lto_one
}

section_subjects() {
  variant unloaded-struct section .gnu.linkonce.this_module flags 1
  variant struct-size section .gnu.linkonce.this_module size +64
  variant two-modinfos share_name .comment .modinfo
  variant writable-code section .data flags 7
  with_section subjects/good.ko subjects/percpu-large.ko .data..percpu 8193
  with_section subjects/good.ko subjects/percpu-small.ko .data..percpu 64
  with_section subjects/good.ko subjects/damaged-btf.ko .BTF 64
}

relocation_subjects() {
  variant relocation-got relocation .data.pointer 9
  variant relocation-narrow relocation .data.pointer 10
  variant relocation-pc64 relocation .data.pointer 24
  variant relocation-filled fill .data.pointer
  variant relocation-rel section .rela.data.pointer type 9
  spoil subjects/relocation-got.ko subjects/relocation-unloaded.ko section .data.pointer flags 0
}

# The marker is the last 28 bytes of a signed module, and a trailer of 12 comes before it.
signature_subjects() {
  local length
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem 2>/dev/null
  "$1/scripts/sign-file" sha256 key.pem cert.pem subjects/good.ko subjects/signed.ko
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
  strip --strip-unneeded subjects/duplicate-unneeded.ko
}

packed_subjects() {
  local name
  for name in crc32 none crc64 sha256; do
    xz -0 --check="$name" <subjects/good.ko >"subjects/xz-$name.ko.xz"
  done
  # With threads, xz also records the sizes, which come before the filters.
  for name in x86 delta sparc; do
    xz --threads=2 --check=crc32 "--$name" --lzma2=preset=0 <subjects/good.ko >"subjects/xz-$name.ko.xz"
  done
}

# make_subjects TREE RELEASE
make_subjects() {
  build_subjects "$1" built
  mkdir subjects
  cp built/subject.ko subjects/good.ko
  identity_subjects "$@"
  elf_subjects
  section_subjects
  relocation_subjects
  signature_subjects "$1"
  chain_subjects
  packed_subjects
}
