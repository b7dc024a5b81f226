#!/usr/bin/env bats
# The loader's rules that Debian's kernels cannot show in the VM suite: those of other
# configurations and versions, and those that depend on how the modules are installed.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/subjects

# copy_tree FOLDER: a copy of 6.1's object tree, which may be edited.
copy_tree() {
  mkdir "$1"
  cp -r "$K61"/{.config,.kernelvariables,Makefile,Module.symvers,arch,include} "$1"
  ln -s "$K61"/{scripts,tools} "$1"
}

# set_option TREE NAME y|n
set_option() {
  local name=CONFIG_$2
  sed -i "/\b${name}[= ]/d" "$1"/{.config,include/config/auto.conf,include/generated/autoconf.h}
  [ "$3" = y ] || return 0
  echo "$name=y" | tee -a "$1/.config" >>"$1/include/config/auto.conf"
  echo "#define $name 1" >>"$1/include/generated/autoconf.h"
}

setup_file() {
  export BUILT=$BATS_FILE_TMPDIR/built STRICT=$BATS_FILE_TMPDIR/strict
  build_subjects "$K61" "$BUILT"
  copy_tree "$STRICT"
  local option
  for option in LIVEPATCH MODULE_FORCE_LOAD MODULE_ALLOW_BTF_MISMATCH; do set_option "$STRICT" $option n; done
  for option in CONSTRUCTORS MODULE_DECOMPRESS MODULE_COMPRESS_GZIP; do set_option "$STRICT" $option y; done
}

verify() { kfeat "$1" verify "$2" --with-linux "$K61" "${@:3}"; }
on_strict() { kfeat "$1" verify "$2" --with-linux "$STRICT"; }

# install_chain FOLDER: puts owner.ko and middle.ko into ./root, and sets $modules.
install_chain() {
  modules=root/lib/modules/$R61
  mkdir -p "$modules/$1"
  cp "$BUILT"/{owner,middle}.ko "$modules/$1"
  index_modules root "$R61"
}

@test "a live patch, two kinds of constructors and exports without CRCs depend on the configuration" {
  on_strict 0 "$BUILT/owner.ko"
  spoil "$BUILT/owner.ko" patch.ko modinfo livepatch Y
  on_strict 1 patch.ko
  assert_has "$output" "lacks CONFIG_LIVEPATCH"
  with_section "$BUILT/owner.ko" one.ko .ctors 8
  with_section one.ko two.ko .init_array 8
  on_strict 0 one.ko
  on_strict 1 two.ko
  assert_has "$output" ".ctors and .init_array"
  verify 0 two.ko
  objcopy --remove-section __kcrctab "$BUILT/owner.ko" bare.ko
  on_strict 1 bare.ko
  assert_has "$output" "no CRCs for its exports"
}

@test "where BTF must fit, damaged BTF is refused and another release's is in doubt" {
  with_section "$BUILT/owner.ko" damaged.ko .BTF 64
  on_strict 1 damaged.ko
  assert_has "$output" ".BTF is damaged"
  # A wrong version, an unknown flag, a header too short or too long, and tables beyond the end.
  for damage in 2:02 3:80 4:00 4:40 12:40 20:40; do
    with_btf "$BUILT/owner.ko" damaged.ko "${damage%:*}" "${damage#*:}"
    on_strict 1 damaged.ko
    assert_has "$output" ".BTF is damaged"
  done
  with_btf "$BUILT/owner.ko" own.ko
  on_strict 0 own.ko
  spoil own.ko other.ko replace vermagic=6 vermagic=5
  on_strict 3 other.ko
  assert_has "$output" "its BTF was made for 5."
  verify 0 other.ko
}

@test "a kernel that reserves symbols for modules refuses the import of such a namespace" {
  copy_tree reserving
  echo '#define EXPORT_SYMBOL_FOR_MODULES(symbol, modules)' >>reserving/include/generated/autoconf.h
  kfeat 0 verify "$BUILT/subject.ko" --with-linux ./reserving
  spoil "$BUILT/owner.ko" m.ko modinfo import_ns module:owner
  kfeat 1 verify m.ko --with-linux ./reserving
  assert_has "$output" "imports the namespace module:owner"
  verify 0 m.ko
}

@test "before Linux 6.16, the first spelling of the macro leaves a module: namespace an ordinary one" {
  copy_tree stable
  echo '#define EXPORT_SYMBOL_GPL_FOR_MODULES(symbol, modules)' >>stable/include/generated/autoconf.h
  sed -i '/\tdma_buf_put\t/s/DMA_BUF$/module:subject/' stable/Module.symvers
  spoil "$BUILT/subject.ko" importing.ko modinfo import_ns module:subject
  kfeat 0 verify importing.ko --with-linux ./stable
  kfeat 1 verify "$BUILT/subject.ko" --with-linux ./stable
  assert_has "$output" "from namespace module:subject, but does not import it"

  cp -a stable later
  echo '#define UTS_RELEASE "6.16.0"' >later/include/generated/utsrelease.h
  echo 6.16.0 >later/include/config/kernel.release
  kfeat 0 verify "$BUILT/subject.ko" --with-linux ./later
  kfeat 1 verify importing.ko --with-linux ./later
  assert_has "$output" "imports the namespace module:subject"
}

@test "only the format that the kernel unpacks itself is held to the kernel's limits" {
  xz <"$BUILT/owner.ko" >m.ko.xz
  on_strict 0 m.ko.xz
  gzip -c "$BUILT/owner.ko" >named.ko.gz
  on_strict 0 named.ko.gz
  gzip -n <"$BUILT/owner.ko" >plain.gz
  { printf '\x1f\x8b\x08\x10\0\0\0\0\0\3comment\0'; tail -c +11 plain.gz; } >comment.ko.gz
  on_strict 0 comment.ko.gz
  assert_has "$output" "gzip header" "gzip -n"
}

@test "a kernel older than a rule leaves it in doubt, unless it is a RHEL whose loader is known" {
  copy_tree old
  echo '#define UTS_RELEASE "4.18.0-553"' >old/include/generated/utsrelease.h
  echo 4.18.0-553 >old/include/config/kernel.release
  set_option old HAVE_ARCH_JUMP_LABEL_RELATIVE n
  spoil "$BUILT/subject.ko" writable.ko section .data flags 7
  spoil "$BUILT/subject.ko" pc64.ko relocation .pointer 24
  { cat "$BUILT/subject.ko"; printf 'x\0\0\1\0\0\0\0\0\0\0\0\1~Module signature appended~\n'; } >x509.ko
  for module in writable.ko pc64.ko x509.ko; do
    kfeat 3 verify "$module" --with-linux ./old
    assert_has "$output" "the headers do not show if this kernel refuses that"
  done
  printf '#define RHEL_MAJOR 8\n#define RHEL_MINOR 10\n' >>old/include/generated/uapi/linux/version.h
  kfeat 0 verify writable.ko --with-linux ./old
  assert_has "$output" "this kernel does not check that"
  kfeat 1 verify pc64.ko --with-linux ./old
  assert_has "$output" "type 24"
  kfeat 1 verify x509.ko --with-linux ./old
  assert_has "$output" "not of the type PKCS#7"
}

@test "a proprietary module's taint reaches through the modules of a root" {
  install_chain extra
  verify 0 "$BUILT/user.ko" --modules-root root
  spoil "$BUILT/owner.ko" "$modules/extra/owner.ko" modinfo license Proprietary
  verify 1 "$BUILT/user.ko" --modules-root root --json
  [ "$(jq -c '[.problems[].kind]' <<<"$output")" = '["taint"]' ]
  verify 0 "$BUILT/middle.ko" --modules-root root
  assert_has "$output" "will taint the kernel"
}

@test "a Module.symvers without its modules leaves their licences unchecked, and says so" {
  sed "s,$BUILT,/gone," "$BUILT/Module.symvers" >Module.symvers
  verify 0 "$BUILT/user.ko" --symvers Module.symvers
  assert_has "$output" "middle must not be proprietary"
}

@test "an export that another module has stops a module only if that one is loaded first" {
  spoil "$BUILT/owner.ko" alone.ko replace own_entry 'rdma_bind'
  verify 0 alone.ko
  assert_lacks "$output" duplicate
  printf '0x1\trdma_bind\t/gone/rival\tEXPORT_SYMBOL\t\n' >rival.symvers
  verify 0 alone.ko --symvers rival.symvers
  assert_has "$output" "duplicate of rival's, so only one"

  spoil "$BUILT/user.ko" user.ko replace use_entry own_entry
  sed "/use_entry/d; s,$BUILT,/gone," "$BUILT/Module.symvers" >Module.symvers
  verify 3 user.ko --symvers Module.symvers
  assert_has "$output" "duplicate of owner's" --modules-root
  install_chain extra
  verify 1 user.ko --modules-root root
  assert_has "$output" "duplicate symbol own_entry (owned by owner"
  verify 0 "$BUILT/owner.ko" --modules-root root
  assert_lacks "$output" duplicate
}

@test "a needed module that breaks a rule stops those that need it" {
  install_chain extra
  spoil "$BUILT/owner.ko" "$modules/extra/owner.ko" section .data flags 7
  verify 1 "$BUILT/user.ko" --modules-root root
  assert_has "$output" "extra/owner.ko, which will not load" "writable and executable"
}

@test "a needed module that lost its local symbols still provides its exports" {
  install_chain extra
  strip --strip-unneeded "$modules"/extra/*.ko
  verify 0 "$BUILT/user.ko" --modules-root root
  assert_has "$output" extra/middle.ko extra/owner.ko
}

@test "links in a modules root are followed inside it, however the root is named" {
  install_chain weak-updates
  mkdir -p root/lib/modules/first/extra
  mv "$modules"/weak-updates/*.ko root/lib/modules/first/extra
  ln -s /lib/modules/first/extra/middle.ko "$modules/weak-updates"
  ln -s ../../first/extra/owner.ko "$modules/weak-updates"
  for folder in root root/lib/modules "$modules/"; do
    verify 0 "$BUILT/user.ko" --modules-root "$folder"
    assert_has "$output" "$PWD"/root/lib/modules/first/extra/{middle,owner}.ko
  done
  cp -a root/lib/modules copy
  verify 0 "$BUILT/user.ko" --modules-root copy
  assert_has "$output" "$PWD/copy/first/extra/middle.ko"
  mkdir root/usr
  mv root/lib root/usr
  ln -s /usr/lib root/lib
  for folder in root root/lib/modules; do
    verify 0 "$BUILT/user.ko" --modules-root "$folder"
    assert_has "$output" "$PWD/root/usr/lib/modules/first/extra/middle.ko"
  done
}

@test "a link in a modules root never leads to this machine's files, and a loop is a fault" {
  install_chain weak-updates
  for target in "$BUILT/middle.ko" "$(printf '../%.0s' {1..20})$BUILT/middle.ko"; do
    ln -sf "$target" "$modules/weak-updates/middle.ko"
    verify 1 "$BUILT/user.ko" --modules-root root
    assert_has "$output" "$PWD/root$BUILT/middle.ko, which is gone"
  done
  ln -sf "/lib/modules/$R61/weak-updates/middle.ko" "$modules/weak-updates/middle.ko"
  verify 3 "$BUILT/user.ko" --modules-root root
  assert_has "$stderr" "links form a loop"
}

@test "--kabi names the imports that are off a list of either form" {
  printf '[rhel9_x86_64_stablelist]\n\tget_task_mm\n\tmid_entry\n' >names
  grep -w get_task_mm "$K61/Module.symvers" >Module.kabi
  verify 0 "$BUILT/user.ko" --no-symvers --kabi names
  assert_has "$output" "keeps to the kABI stablelist"
  assert_has "$stderr" "only the kABI is checked"
  verify 1 "$BUILT/user.ko" --no-symvers --kabi Module.kabi --json
  [ "$(jq -c '[.verdict, .kabi.on_list, .kabi.off_list]' <<<"$output")" = '[null,["get_task_mm"],["mid_entry"]]' ]
  verify 0 "$BUILT/user.ko" --kabi Module.kabi --symvers "$BUILT/Module.symvers"
  assert_has "$output" "will load" "do not come from the kernel: mid_entry"
  verify 1 "$BUILT/subject.ko" --kabi Module.kabi
  assert_has "$output" "will load" "has 1 of 1 import off" dma_buf_put
  verify 1 "$BUILT/user.ko" --kabi names
  assert_has "$output" "unknown symbol mid_entry" "keeps to"
  printf '0x00000001\tdma_buf_put\tvmlinux\tEXPORT_SYMBOL_GPL\n' >other
  verify 0 "$BUILT/subject.ko" --kabi other
  assert_has "$output" "other CRCs for dma_buf_put"
}

@test "--kabi refuses what is no list, and a module without symbols" {
  echo 'this is no list' >junk
  echo '[rhel9_x86_64_stablelist]' >empty
  for list in junk empty absent; do
    verify 2 "$BUILT/subject.ko" --kabi "$list"
    assert_has "$stderr" "$list"
  done
  echo dma_buf_put >list
  strip -o stripped.ko "$BUILT/subject.ko"
  verify 1 stripped.ko --no-symvers --kabi list
  assert_has "$stderr" stripped
}

@test "--kabi finds the list in the tree, or else the one that is installed for the release" {
  local arguments=(verify "$BUILT/subject.ko" --with-linux ./tree --modules-root root --kabi)
  copy_tree tree
  rm tree/Module.symvers
  mkdir -p root/lib/modules/kabi-rhel9{4,6}
  kfeat 3 "${arguments[@]}"
  assert_has "$stderr" kabi-current kernel-abi-stablelists
  ln -s /lib/modules/kabi-rhel96 root/lib/modules/kabi-current
  printf '[rhel9_x86_64_stablelist]\n\tdma_buf_put\n' >root/lib/modules/kabi-rhel96/kabi_stablelist_x86_64
  echo printk >root/lib/modules/kabi-rhel94/kabi_stablelist_x86_64
  kfeat 0 "${arguments[@]}" CC=gcc
  assert_has "$output" kabi-rhel96
  printf '#define RHEL_MAJOR 9\n#define RHEL_MINOR 4\n' >>tree/include/generated/uapi/linux/version.h
  kfeat 1 "${arguments[@]}"
  assert_has "$output" kabi-rhel94
  sed -i 's/RHEL_MAJOR 9/RHEL_MAJOR 8/' tree/include/generated/uapi/linux/version.h
  kfeat 3 "${arguments[@]}"
  assert_has "$stderr" "list of another release"
  echo dma_buf_put >tree/Module.kabi_x86_64
  kfeat 0 "${arguments[@]}"
  assert_has "$output" tree/Module.kabi_x86_64
}

@test "kabi = true fails the cells whose modules are off the list" {
  copy_tree tree
  echo get_task_mm >tree/Module.kabi_x86_64
  mkdir project
  printf '[HAVE_LIST]\ntype = "struct list_head"\n' >project/pack.toml
  cat >project/m.toml <<EOF
kabi = true
probes = ["./pack.toml"]
build = "cp $BUILT/subject.ko ."
[[target]]
name = "within"
linux = "../tree"
build = "cp $BUILT/owner.ko $BUILT/middle.ko $BUILT/user.ko $BUILT/Module.symvers ."
[[target]]
name = "off"
linux = "../tree"
no-symvers = true
[[target]]
name = "unasked"
linux = "../tree"
kabi = false
EOF
  kfeat 1 matrix project/m.toml -o out --json
  [ "$(jq -c '[.cells[].status]' <<<"$output")" = '["ok","failed","ok"]' ]
  assert_has "$(jq -r '.cells[1].message' <<<"$output")" "subject.ko has 1 import off" dma_buf_put
}
