# --- An OFED that was built for another errata of the kernel ---

# modules_folder ROOT RELEASE: sets $path; fails if that release has no modules there.
modules_folder() {
  for path in "$1/lib/modules/$2" "$1/usr/lib/modules/$2" "$1/$2" "$1/../$2"; do
    ! is_folder "$path" || return 0
  done
  return 1
}

# visit_modules COMMAND PATH: runs the command with each module at or below the path, if its name is
# among $wanted_modules.
visit_modules() {
  case ${2##*/} in
    *.ko | *.ko.[gx]z | *.ko.zst)
      replace "${2##*/}" - _
      if has "$wanted_modules" "${replaced%%.ko*}"; then "$1" "$2"; fi
      ;;
    *) [ -h "$2" ] || walk "visit_modules $1" "$2" '*' ;;
  esac
}

# read_module MODULE READELF_OPTION...: leaves readelf's output in $work/module.txt.
read_module() {
  case $1 in *.xz) xz -dc ;; *.zst) zstd -dc ;; *.gz) gzip -dc ;; *) cat ;; esac <"$1" >"$work/module.ko" 2>/dev/null &&
    shift && readelf -W "$@" "$work/module.ko" >"$work/module.txt" 2>/dev/null
}

# built_for MODULE: sets $module_release from the module's vermagic.
built_for() {
  if read_module "$1" -p .modinfo; then
    module_release=$(sed -n 's/^ *\[[^]]*\] *vermagic=\([^ ]*\).*/\1/p' "$work/module.txt")
  elif module_release=$(PATH=$PATH:/usr/sbin:/sbin modinfo -F vermagic "$1" 2>/dev/null); then
    module_release=${module_release%% *}
  else
    fail 3 "cannot read $1, so the RDMA stack that $kernel_release loads is not known" \
      "fix: name the OFED's folder with --with-o2ib, or pass --with-o2ib=kernel"
  fi
}

# follow_module MODULE: sets $linked_release if it was built for another kernel.
follow_module() {
  [ -z "$linked_release" ] || return 0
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
  modules_folder "$modules_root" "$kernel_release" || return 0
  installed_modules=$path wanted_modules=$core_rdma_modules
  exists "$path/weak-updates" || exists "$path/extra" || exists "$path/updates" || return 0
  exists "$path/modules.dep.bin" || { walk 'visit_modules follow_module' "$path/weak-updates" '*'; return 0; }
  # depmod's configuration decides whether the links or the kernel's own modules win.
  listed=$(awk -F : -v wanted=" $wanted_modules " '{ name = $1; gsub(/.*\/|\.ko.*/, "", name); gsub(/-/, "_", name) }
    index(wanted, " " name " ") { print $1 }' "$path/modules.dep" 2>/dev/null) || cannot_read "$path/modules.dep"
  for module in $listed; do
    case $module in /*) follow_module "$module" ;; *) follow_module "$installed_modules/$module" ;; esac
  done
}

is_errata_of_target() {
  same_series=
  run_awk releases "list=$1$newline$kernel_release"
  [ -n "$same_series" ]
}

check_module_crcs() {
  read_module "$1" -h -S -s -x __versions ||
    fail 3 "cannot read $1, so whether it will load on $kernel_release is not known" \
      'fix: install the program that unpacks it, or kfeat; or pass --with-o2ib=kernel'
  conflict=
  run_awk crcs "listing=$work/module.txt" "module=$1" "kernel=$kernel_objects/Module.symvers" "ofed=$ofed/Module.symvers"
  [ -z "$conflict" ] ||
    fail "$refusal_status" "the OFED in $ofed was built for $ofed_kernel, and will not load on $kernel_release: $conflict" \
      'fix: rebuild the OFED for this kernel, or pass --with-o2ib=kernel'
}

# check_crcs STATUS: fails if the OFED was built for another kernel, and will not load on this one.
check_crcs() {
  [ "${ofed_kernel:-$kernel_release}" != "$kernel_release" ] || return 0
  can_read "$kernel_objects/Module.symvers" && can_read "$ofed/Module.symvers" || return 0
  refusal_status=$1
  run_awk crcs "ofed=$ofed/Module.symvers"
  visit_modules check_module_crcs "$ofed"
  # An OFED that was unpacked from its rpms has its modules beside it.
  for root in "$modules_root" "${ofed%/usr/src/*}"; do
    modules_folder "$root" "$ofed_kernel" || continue
    for folder in "$path/extra" "$path/updates"; do walk 'visit_modules check_module_crcs' "$folder" '*'; done
  done
}
