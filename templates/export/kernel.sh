# --- Finding the kernel ---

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
  release_of "$1" && real_path "$1" || return 0
  case $kernels in *"$newline$tree_release $path$newline"*) return ;; esac
  kernels="$kernels$tree_release $path$newline"
  $on_kernel "$path"
}

# find_installed_kernels [COMMAND]: sets $kernels to a newline, and then a line "RELEASE TREE" for
# each kernel whose headers are installed. The command is run with each tree.
find_installed_kernels() {
  kernels=$newline on_kernel=${1:-:}
  for place in $kernel_places; do walk add_kernel "$system_root" "$place"; done
}

# tree_of_release RELEASE: sets $path.
tree_of_release() {
  tree=$system_root/lib/modules/$1/build
  if ! release_of "$tree" || [ "$tree_release" != "$1" ]; then
    find_installed_kernels
    case $kernels in *"$newline$1 "*) tree=${kernels#*"$newline$1 "} && tree=${tree%%"$newline"*} ;; esac
  fi
  is_folder "$tree" && real_path "$tree"
}

# Sets $path.
default_tree() {
  ! tree_of_release "$(uname -r)" || return 0
  [ "$kernels" != "$newline" ] || fail 3 'no kernel headers are installed' "$install_advice"
  newest=
  run_awk releases "list=${kernels#?}"
  notice "the running kernel, $(uname -r), has no headers; using the newest installed, ${newest%% *}"
  path=${newest#* }
}

# named_tree DIR|RELEASE: sets $path.
named_tree() {
  case $1 in */*) ;; *) ! tree_of_release "$1" || return 0 ;; esac
  real_path "$1"
  if ! is_file "$path/Makefile" && is_folder "$path/build"; then real_path "$path/build"; fi
  ! is_folder "$path" || return 0
  ! is_file "$path" || fail 2 "--with-linux: $1 is not a folder; only kfeat itself unpacks packages"
  case $1 in */*) fail 2 "--with-linux: $1 is not a folder" ;; esac
  fail 2 "--with-linux: no headers are installed for '$1'" "$install_advice"
}

# add_object_half TREE: adds it to $halves if it is built from the source in $kernel_objects.
add_object_half() {
  set -- "$kernel_objects" "$1"
  if same_file "$2/source" "$1" || same_file "$2/Makefile" "$1/Makefile" || {
    same_file "$1" "$system_root/usr/src/${1##*/}" && file_has "$2/Makefile" "/${1##*/}/Makefile"
  }; then
    halves=$halves${halves:+$newline}$2
  fi
}

# Sets $kernel_objects, and $kernel_source if the user has named the two apart.
find_kernel() {
  kernel_source='' halves=''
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
  # The source half of a split tree can be named alone while just one object half uses it.
  release_of "$kernel_objects" || find_installed_kernels add_object_half
  ! matches "$halves" "*$newline*" ||
    fail 2 "$kernel_objects is the source half of several kernels" 'fix: pass --with-linux-obj with one of:' "$halves"
  kernel_objects=${halves:-$kernel_objects}
}

refuse_unprepared() {
  ! is_file "$1/.config" ||
    fail 3 "$1 is not prepared: it has no utsrelease.h" "fix: run 'make -C $1 modules_prepare'"
  ! is_file "$1/include/linux/module.h" || fail 3 "$1 is kernel source with no .config" \
    "fix: pass its object tree as --with-linux-obj, or configure it and run 'make modules_prepare'"
  fail 2 "$1 is not a kernel tree: it has neither .config nor include/linux/module.h"
}

# Sets $enabled_options, $kernel_arch and what else kconfig.awk gives.
read_kconfig() {
  for_make=$1/include/config/auto.conf for_c=$1/include/generated/autoconf.h
  # Before Linux 2.6.33 it lay among the other headers.
  if ! is_file "$for_c" && is_file "$1/include/linux/autoconf.h"; then for_c=$1/include/linux/autoconf.h; fi
  advice="fix: reinstall the headers, or run 'make -C $1 modules_prepare'"
  for file in "$for_make" "$for_c"; do
    can_read "$file" || fail 3 "$file is missing" "$advice"
    ends_in_newline "$file" || fail 3 "$file is empty or cut short" "$advice"
  done
  enabled_options='' clang_version='' kernel_arch='' built_with=''
  run_awk kconfig "for_make=$for_make" "for_c=$for_c" "advice=$advice" "architectures=$arch_by_option"
}

enabled() {
  has "$enabled_options" "$1"
}

open_kernel() {
  real_path "${KFEAT_ROOT:-/}"
  system_root=${path%/}
  find_kernel
  release_of "$kernel_objects" || refuse_unprepared "$kernel_objects"
  kernel_release=$tree_release kernel_release_header=$release_header
  for path in "$kernel_objects" "$kernel_source"; do
    is_make_safe "$path" ||
      fail 2 "Kbuild cannot take the path '$path', which has a space or a character special to make" 'fix: move the tree'
  done
  # lib/modules/RELEASE/build may hold headers that lost their suffix, or a link to the nearest ones.
  case $with_linux in */*) absolute "$with_linux" ;; *) path=$system_root/lib/modules/${with_linux:-$(uname -r)} ;; esac
  path=${path%/build} && asked=${path##*/}
  if matches "${path%/*}:$asked" '*lib/modules:[0-9]*' && [ "$asked" != "$kernel_release" ] && same_file "$path/build" "$kernel_objects"; then
    notice "the headers installed for $asked are those of another release, $kernel_release; a module that is built with them may not load"
  fi
  [ -z "${KBUILD_OUTPUT-}" ] || [ -n "$inside_kbuild" ] || same_file "$KBUILD_OUTPUT" "$kernel_objects" ||
    notice "KBUILD_OUTPUT in the environment names another tree than $kernel_objects; unset it for the build, or build with 'make -f kfeat.mk'"
  read_kconfig "$kernel_objects"
  enabled CONFIG_MODULES || notice "$kernel_release has CONFIG_MODULES=n, so no module can be built for it"
}
