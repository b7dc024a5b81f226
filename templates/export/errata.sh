# --- An OFED that was built for another errata of the kernel ---

# modules_folder ROOT RELEASE: sets $path; fails if that release has no modules there.
modules_folder() {
  for path in "$1/lib/modules/$2" "$1/usr/lib/modules/$2" "$1/$2" "$1/../$2"; do
    ! is_folder "$path" || return 0
  done
  return 1
}

# find_modules PATH: adds the modules at or below it to $found_modules.
find_modules() {
  case ${1##*/} in
    *.ko | *.ko.[gx]z | *.ko.zst) found_modules=$found_modules$1$newline ;;
    *) if [ -d "$1" ] && [ ! -h "$1" ]; then find_modules_in "$1"; fi ;;
  esac
}

find_modules_in() {
  list_folder "$1"
  for_each "$entries" find_modules
}

# module_name PATH: sets $replaced to the name by which the kernel knows it.
module_name() {
  set -- "${1##*/}"
  replace "${1%%.ko*}" - _
}

# read_module MODULE READELF_OPTION...: leaves readelf's output in $work/module.txt.
read_module() {
  module=$1
  shift
  case $module in
    *.xz) xz -dc ;;
    *.zst) zstd -dc ;;
    *.gz) gzip -dc ;;
    *) cat ;;
  esac <"$module" >"$work/module.ko" 2>/dev/null &&
    readelf -W "$@" "$work/module.ko" >"$work/module.txt" 2>/dev/null
}

# built_for MODULE: sets $module_release from the module's vermagic.
built_for() {
  module_release=
  if read_module "$1" -p .modinfo; then
    module_release=$(sed -n 's/^ *\[[^]]*\] *vermagic=\([^ ]*\).*/\1/p' "$work/module.txt")
  elif module_release=$(PATH=$PATH:/usr/sbin:/sbin modinfo -F vermagic "$1" 2>/dev/null); then
    module_release=${module_release%% *}
  else
    fail 3 "cannot read $1, so the RDMA stack that $kernel_release loads is not known" \
      "fix: name the OFED's folder with --with-o2ib, or pass --with-o2ib=kernel"
  fi
}

# Sets $linked_release if this is a core RDMA module, and was built for another kernel.
follow_module() {
  module_name "$1"
  [ -z "$linked_release" ] && has 'ib_core rdma_cm ib_cm' "$replaced" || return 0
  linked_module=$1
  if [ -h "$1" ]; then
    linked_module=$(readlink -- "$1") || cannot_read "$1"
    case $linked_module in /*) ;; *) linked_module=${1%/*}/$linked_module ;; esac
  fi
  module_release=$(printf '%s\n' "$linked_module" | awk -F / '{
    for (i = 1; i < NF; i++) if ($i == "..") depth--; else if ($i != "." && $i != "") part[++depth] = $i
    for (; depth > 1; depth--)
      if (part[depth] ~ /^(extra|updates|weak-updates|kernel)$/ && part[depth - 1] ~ /^[0-9]/) break
    if (depth > 1) print part[depth - 1]
  }') || cannot_read "$1"
  # A copy in place of a link tells by its vermagic.
  if [ "$module_release" = "$kernel_release" ] && is_file "$linked_module"; then
    case $linked_module in "$installed_modules"/kernel/*) ;; *) built_for "$linked_module" ;; esac
  fi
  [ "$module_release" = "$kernel_release" ] || linked_release=$module_release
}

# Sets $linked_release to the kernel whose OFED modules the target loads, if that is another one.
find_linked_stack() {
  linked_release='' found_modules=''
  modules_folder "$modules_root" "$kernel_release" || return 0
  installed_modules=$path
  exists "$path/weak-updates" || exists "$path/extra" || exists "$path/updates" || return 0
  if exists "$path/modules.dep.bin"; then
    # depmod's configuration decides whether the links or the kernel's own modules win.
    can_read "$path/modules.dep" || cannot_read "$path/modules.dep"
    listed=$(sed -n 's/:.*//; /\(ib[-_]core\|rdma[-_]cm\|ib[-_]cm\)\.ko/p' "$path/modules.dep") ||
      cannot_read "$path/modules.dep"
    for module in $listed; do
      case $module in /*) ;; *) module=$installed_modules/$module ;; esac
      found_modules=$found_modules$module$newline
    done
  else
    find_modules_in "$path/weak-updates"
  fi
  for_each "$found_modules" follow_module
}

is_errata_of_target() {
  same_series=
  run_awk releases "list=$1$newline$kernel_release"
  [ -n "$same_series" ]
}

# check_module_crcs STATUS MODULE
check_module_crcs() {
  module_name "$2"
  has "$ofed_modules" "$replaced" || return 0
  read_module "$2" -h -S -s -x __versions ||
    fail 3 "cannot read $2, so whether it will load on $kernel_release is not known" \
      'fix: install the program that unpacks it, or kfeat; or pass --with-o2ib=kernel'
  conflict=
  run_awk crcs "listing=$work/module.txt" "module=$2" "kernel=$kernel_objects/Module.symvers" \
    "ofed=$ofed/Module.symvers"
  [ -z "$conflict" ] ||
    fail "$1" "the OFED in $ofed was built for $ofed_kernel, and will not load on $kernel_release: $conflict" \
      'fix: rebuild the OFED for this kernel, or pass --with-o2ib=kernel'
}

# check_crcs STATUS: fails if the OFED was built for another kernel, and will not load on this one.
check_crcs() {
  [ "${ofed_kernel:-$kernel_release}" != "$kernel_release" ] || return 0
  can_read "$kernel_objects/Module.symvers" && can_read "$ofed/Module.symvers" || return 0
  ofed_modules='' found_modules=''
  run_awk crcs "ofed=$ofed/Module.symvers"
  find_modules_in "$ofed"
  # An OFED that was unpacked from its rpms has its modules beside it.
  for root in "$modules_root" "${ofed%/usr/src/*}"; do
    modules_folder "$root" "$ofed_kernel" || continue
    root=$path
    find_modules_in "$root/extra"
    find_modules_in "$root/updates"
  done
  for_each "$found_modules" check_module_crcs "$1"
}
