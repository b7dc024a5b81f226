# --- Reading an OFED's tree ---

# release_in_path TREE: sets $named_release, for ofa_kernel/RELEASE and ofa_kernel/ARCH/RELEASE.
release_in_path() {
  named_release=
  case ${1##*/} in [0-9]*.*) ;; *) return 0 ;; esac
  for parent in "${1%/*}" "${1%/*/*}"; do
    case $parent in */ofa_kernel | */ofa_kernel-dkms) named_release=${1##*/} ;; esac
  done
}

# version_in_name FOLDER: sets $ofed_version; fails if the name is not that of an OFED's source.
version_in_name() {
  for stem in mlnx-ofa_kernel- mlnx-ofed-kernel- ofa_kernel- compat-rdma-; do
    case ${1##*/} in "$stem"[0-9]*) ofed_version=${1##*/"$stem"} && return ;; esac
  done
  return 1
}

# Sets $ofed_version, which only a comment in the header shows.
find_ofed_version() {
  ofed_version=
  if can_read "$ofed/debian/changelog"; then
    # "24.10-OFED.24.10.2.1.8.1" is the packaging of release 24.10-2.1.8.
    ofed_version=$(sed -n '1!d; /(/!d; s/^[^(]*(//; s/).*//
      s/.*OFED\.\([^.]*\.[^.]*\)\.\([^.]*\.[^.]*\.[^.-]*\).*/\1-\2/; p' "$ofed/debian/changelog")
  fi
  for folder in "$ofed" "$ofed/source" "$ofed/../source" "$ofed/../../source"; do
    [ -n "$ofed_version" ] || { real_path "$folder" && version_in_name "$path"; }
  done
  case $ofed in "$system_root"/usr/src/*) installed ofed_info || return 0 ;; *) return 0 ;; esac
  version=$(ofed_info -n 2>/dev/null </dev/null | sed '1!d; s/^ *//; s/ *$//')
  case $version in "$ofed_version"?*) ofed_version=$version ;; esac
}

is_unconfigured_source() {
  if is_file "$ofed/compat/config.h" || [ -n "$recorded_release" ]; then return 1; fi
  if can_read "$ofed/include/linux/compat-2.6.h"; then
    case $(cat -- "$ofed/include/linux/compat-2.6.h") in *compat/config.h*) return 0 ;; esac
  fi
  ! is_file "$ofed/compat/configure.ac" || return 0
  ! is_file "$ofed/Module.symvers" && { is_file "$ofed/configure" || is_folder "$ofed/ofed_scripts"; }
}

# Sets $ofed_kernel. Under DKMS, DOCA 3.2 records the kernel that was running as KVERSION. Only the
# tree that it was compiled against, and its folder's name, are right then.
find_release_built_for() {
  release_in_path "$ofed"
  ofed_kernel=${recorded_release:-$named_release}
  if [ -n "$named_release" ]; then
    case $recorded_objects in *"$named_release") ofed_kernel=$named_release ;; esac
    case $ofed in */ofa_kernel-dkms/*) ofed_kernel=$named_release ;; esac
  fi
  case $recorded_objects in */build) folder=${recorded_objects%/build} ;; *) return 0 ;; esac
  case ${folder%/*} in *lib/modules) ofed_kernel=${folder##*/} ;; esac
}

# open_ofed FOLDER: sets $ofed, $ofed_kernel and $ofed_backports. $ofed_defect says why it can be
# used on no kernel, and $ofed_is_cut that its record is damaged, so that it may be for this one.
open_ofed() {
  real_path "$1"
  ofed=$path ofed_defect='' ofed_is_cut=''
  if ! is_folder "$ofed/include/rdma" && is_folder "$ofed/rdma"; then ofed=${ofed%/*}; fi
  records=
  for file in ofed_patch.mk config.mk configure.mk.kernel; do
    if can_read "$ofed/$file"; then records="$records $file"; fi
  done
  if has "$records" configure.mk.kernel && ! ends_in_newline "$ofed/configure.mk.kernel"; then
    ofed_defect='its configure.mk.kernel is empty or cut short' ofed_is_cut=y records=''
  fi
  recorded_release='' recorded_objects='' ofed_backports=''
  run_awk records "tree=$ofed" "files=$records"
  ! is_unconfigured_source || ofed_defect='it is OFED source that was never configured: it has no compat/config.h'
  for header in $core_rdma_headers; do
    is_file "$ofed/include/$header" || { ofed_defect="it is no OFED tree: it has no include/$header" && break; }
  done
  is_folder "$ofed" || ofed_defect='there is no such folder'
  is_make_safe "$ofed" || ofed_defect='Kbuild cannot take a path with a space or a character special to make'
  find_release_built_for
}

is_kernel_tree() {
  ! release_of "$1" || return 0
  # The include folder may be a link into a kernel tree.
  real_path "$1/include"
  is_file "$path/linux/module.h" && is_file "${path%/*}/Makefile" && is_folder "${path%/*}/arch"
}

# add_ofed_place FOLDER: sorts an entry of ofa_kernel into $places or $last_resorts.
add_ofed_place() {
  release_in_path "$1"
  if has 'default source' "${1##*/}"; then
    last_resorts=$last_resorts$1$newline
  elif [ -n "$named_release" ] || is_folder "$1/include"; then
    places=$places$1$newline
  else
    list_folder "$1"
    places=$places$entries
  fi
}

add_ofed_source() {
  if version_in_name "$1"; then places=$places$1$newline; fi
}

# Sets $places to every folder that is or should be an OFED's tree, the likeliest first.
find_ofed_places() {
  places='' last_resorts=''
  for home in ofa_kernel ofa_kernel-dkms compat-rdma; do
    home=$system_root/usr/src/$home
    if is_folder "$home/include"; then
      last_resorts=$last_resorts$home$newline
    else
      list_folder "$home"
      for_each "$entries" add_ofed_place
    fi
  done
  places=$places$last_resorts
  list_folder "$system_root/usr/src"
  for_each "$entries" add_ofed_source
}
