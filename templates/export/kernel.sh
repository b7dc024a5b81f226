# --- Finding the kernel ---

install_advice='fix: install the headers (Debian and Ubuntu: linux-headers-*; RHEL: kernel-devel; SUSE: kernel-default-devel), or pass --with-linux DIR'

# release_of TREE: sets $tree_release and $release_header; fails if the tree is not prepared.
release_of() {
  for release_header in generated/utsrelease.h linux/utsrelease.h; do
    can_read "$1/include/$release_header" || continue
    tree_release=$(sed -n 's/^[^"]*UTS_RELEASE[^"]*"\([^"]*\)".*/\1/p' "$1/include/$release_header") ||
      cannot_read "$1/include/$release_header"
    [ -z "$tree_release" ] || return 0
  done
  return 1
}

add_kernel() {
  release_of "$1" || return 0
  real_path "$1"
  case $newline$kernels in *"$newline$tree_release $path$newline"*) return ;; esac
  kernels="$kernels$tree_release $path$newline"
}

add_build_link() {
  add_kernel "$1/build"
}

# SUSE keeps its object trees in linux-VERSION-obj/ARCH/FLAVOUR.
add_source_folder() {
  case ${1##*/} in linux*) add_kernel "$1" ;; *) return ;; esac
  case $1 in *-obj) list_folder "$1" && for_each "$entries" add_kernels_in ;; esac
}

add_kernels_in() {
  list_folder "$1"
  for_each "$entries" add_kernel
}

# Sets $kernels to a line "RELEASE TREE" for each kernel whose headers are installed.
find_installed_kernels() {
  kernels=
  for modules in lib/modules usr/lib/modules; do
    list_folder "$system_root/$modules"
    for_each "$entries" add_build_link
  done
  add_kernels_in "$system_root/usr/src/kernels"
  list_folder "$system_root/usr/src"
  for_each "$entries" add_source_folder
}

# tree_of_release RELEASE: sets $path.
tree_of_release() {
  if release_of "$system_root/lib/modules/$1/build" && [ "$tree_release" = "$1" ]; then
    real_path "$system_root/lib/modules/$1/build"
    return
  fi
  find_installed_kernels
  case $newline$kernels in
    *"$newline$1 "*)
      path=$newline$kernels
      path=${path#*"$newline$1 "}
      path=${path%%"$newline"*}
      ;;
    *) is_folder "$system_root/lib/modules/$1/build" && real_path "$system_root/lib/modules/$1/build" ;;
  esac
}

# Sets $path.
default_tree() {
  running=$(uname -r)
  ! tree_of_release "$running" || return 0
  [ -n "$kernels" ] || fail 3 'no kernel headers are installed' "$install_advice"
  newest=
  run_awk releases "list=$kernels"
  notice "the running kernel, $running, has no headers; using the newest installed, ${newest%% *}"
  path=${newest#* }
}

# named_tree DIR|RELEASE: sets $path.
named_tree() {
  case $1 in */*) ;; *) ! tree_of_release "$1" || return 0 ;; esac
  absolute "$1"
  if is_folder "$path"; then
    if ! is_file "$path/Makefile" && is_folder "$path/build"; then path=$path/build; fi
    real_path "$path"
    return
  fi
  ! is_file "$path" || fail 2 "--with-linux: $1 is not a folder; only kfeat itself unpacks packages"
  case $1 in */*) fail 2 "--with-linux: $1 is not a folder" ;; esac
  fail 2 "--with-linux: no headers are installed for '$1'" "$install_advice"
}

# add_object_half SOURCE "RELEASE TREE": adds the tree to $halves if it is built from that source.
add_object_half() {
  set -- "$1" "${2#* }"
  makefile=
  if can_read "$2/Makefile"; then makefile=$(cat -- "$2/Makefile"); fi
  if { [ "${makefile#*"/${1##*/}/Makefile"}" != "$makefile" ] && same_file "$1" "$system_root/usr/src/${1##*/}"; } ||
    same_file "$2/source" "$1" || same_file "$2/Makefile" "$1/Makefile"; then
    halves=$halves${halves:+$newline}$2
  fi
}

refuse_unprepared() {
  ! is_file "$1/.config" ||
    fail 3 "$1 is not prepared: it has no utsrelease.h" "fix: run 'make -C $1 modules_prepare'"
  ! is_file "$1/include/linux/module.h" || fail 3 "$1 is kernel source with no .config" \
    "fix: pass its object tree as --with-linux-obj, or configure it and run 'make modules_prepare'"
  fail 2 "$1 is not a kernel tree: it has neither .config nor include/linux/module.h"
}

# Sets $kernel_objects, and $kernel_source if the user has named the two apart.
find_kernel() {
  kernel_source=
  if [ -n "$with_linux_obj" ]; then
    real_path "$with_linux_obj"
    kernel_objects=$path
    is_folder "$path" || fail 2 "--with-linux-obj: $with_linux_obj is not a folder"
    [ -z "$with_linux" ] || named_tree "$with_linux"
    [ "$path" = "$kernel_objects" ] || kernel_source=$path
    return
  fi
  if [ -n "$with_linux" ]; then named_tree "$with_linux"; else default_tree; fi
  kernel_objects=$path
  ! release_of "$kernel_objects" || return 0
  # The source half of a split tree can be named alone while just one object half uses it.
  halves=
  find_installed_kernels
  for_each "$kernels" add_object_half "$kernel_objects"
  case $halves in
    *"$newline"*)
      fail 2 "$kernel_objects is the source half of several kernels" \
        'fix: pass --with-linux-obj with one of:' "$halves"
      ;;
    ?*) kernel_objects=$halves ;;
  esac
}

# Sets $enabled_options, $kernel_arch and what else kconfig.awk gives.
read_kconfig() {
  for_make=$kernel_objects/include/config/auto.conf
  for_c=$kernel_objects/include/generated/autoconf.h
  # Before Linux 2.6.33 it lay among the other headers.
  if ! is_file "$for_c" && is_file "$kernel_objects/include/linux/autoconf.h"; then
    for_c=$kernel_objects/include/linux/autoconf.h
  fi
  advice="fix: reinstall the headers, or run 'make -C $kernel_objects modules_prepare'"
  for file in "$for_make" "$for_c"; do
    can_read "$file" || fail 3 "$file is missing" "$advice"
    ends_in_newline "$file" || fail 3 "$file is empty or cut short" "$advice"
  done
  enabled_options='' clang_version=''
  run_awk kconfig "for_make=$for_make" "for_c=$for_c" "advice=$advice"
  kernel_arch=
  for pair in X86_64:x86_64 X86_32:i386 ARM64:arm64 ARM:arm PPC:powerpc S390:s390 RISCV:riscv LOONGARCH:loongarch; do
    if enabled "CONFIG_${pair%:*}"; then kernel_arch=${pair#*:} && break; fi
  done
}

enabled() {
  has "$enabled_options" "$1"
}

# lib/modules/RELEASE/build may hold headers that lost their suffix, or a link to the nearest ones.
notice_other_release() {
  case $with_linux in */*) absolute "$with_linux" ;; *) path=$system_root/lib/modules/${with_linux:-$(uname -r)} ;; esac
  path=${path%/build}
  case ${path%/*}:${path##*/} in *lib/modules:[0-9]*) ;; *) return 0 ;; esac
  [ "${path##*/}" = "$kernel_release" ] || ! same_file "$path/build" "$kernel_objects" ||
    notice "the headers installed for ${path##*/} are those of another release, $kernel_release; a module that is built with them may not load"
}

open_kernel() {
  system_root=
  [ -z "${KFEAT_ROOT-}" ] || { real_path "$KFEAT_ROOT" && system_root=${path%/}; }
  find_kernel
  release_of "$kernel_objects" || refuse_unprepared "$kernel_objects"
  kernel_release=$tree_release kernel_release_header=$release_header
  for path in "$kernel_objects" "$kernel_source"; do
    is_make_safe "$path" ||
      fail 2 "Kbuild cannot take the path '$path', which has a space or a character special to make" \
        'fix: move the tree'
  done
  notice_other_release
  [ -z "${KBUILD_OUTPUT-}" ] || [ -n "$inside_kbuild" ] || same_file "$KBUILD_OUTPUT" "$kernel_objects" ||
    notice "KBUILD_OUTPUT in the environment names another tree than $kernel_objects; unset it for the build, or build with 'make -f kfeat.mk'"
  read_kconfig
  enabled CONFIG_MODULES || notice "$kernel_release has CONFIG_MODULES=n, so no module can be built for it"
}
