# --- Reading an OFED's tree ---

# release_in_path TREE: sets $named_release; fails unless it is HOME/RELEASE or HOME/ARCH/RELEASE.
release_in_path() {
  named_release=
  for parent in "${1%/*}" "${1%/*/*}"; do
    if has "$ofed_release_homes" "${parent##*/}" && matches "${1##*/}" '[0-9]*.*'; then named_release=${1##*/}; fi
  done
  [ -n "$named_release" ]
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
    real_path "$folder"
    for stem in $ofed_source_stems; do
      case ${path##*/} in "$stem"[0-9]*) ofed_version=${ofed_version:-${path##*/"$stem"}} ;; esac
    done
  done
  case $ofed in "$system_root"/usr/src/*) installed ofed_info || return 0 ;; *) return 0 ;; esac
  version=$(ofed_info -n 2>/dev/null </dev/null | sed '1!d; s/^ *//; s/ *$//')
  case $version in "$ofed_version"?*) ofed_version=$version ;; esac
}

is_unconfigured_source() {
  if is_file "$ofed/compat/config.h" || [ -n "$recorded_release" ]; then return 1; fi
  if file_has "$ofed/include/linux/compat-2.6.h" compat/config.h || is_file "$ofed/compat/configure.ac"; then return 0; fi
  ! is_file "$ofed/Module.symvers" && { is_file "$ofed/configure" || is_folder "$ofed/ofed_scripts"; }
}

# open_ofed FOLDER: sets $ofed, $ofed_kernel and $ofed_backports. $ofed_defect says why it can be
# used on no kernel, and $ofed_is_cut that its record is damaged, so that it may be for this one.
open_ofed() {
  real_path "$1"
  ofed=$path ofed_defect='' ofed_is_cut='' records='' recorded_release='' ofed_kernel='' ofed_backports=''
  if ! is_folder "$ofed/include/rdma" && is_folder "$ofed/rdma"; then ofed=${ofed%/*}; fi
  for file in $ofed_records; do
    if can_read "$ofed/$file"; then records="$records $file"; fi
  done
  if has "$records" configure.mk.kernel && ! ends_in_newline "$ofed/configure.mk.kernel"; then
    ofed_defect='its configure.mk.kernel is empty or cut short' ofed_is_cut=y records=''
  fi
  release_in_path "$ofed"
  run_awk records "tree=$ofed" "files=$records" "named_release=$named_release"
  ! is_unconfigured_source || ofed_defect='it is OFED source that was never configured: it has no compat/config.h'
  for header in $core_rdma_headers; do
    is_file "$ofed/include/$header" || { ofed_defect="it is no OFED tree: it has no include/$header" && break; }
  done
  is_folder "$ofed" || ofed_defect='there is no such folder'
  is_make_safe "$ofed" || ofed_defect='Kbuild cannot take a path with a space or a character special to make'
}

is_kernel_tree() {
  ! release_of "$1" || return 0
  # The include folder may be a link into a kernel tree.
  real_path "$1/include"
  is_file "$path/linux/module.h" && is_file "${path%/*}/Makefile" && is_folder "${path%/*}/arch"
}

# weigh_entry FOLDER: an entry of a home is a tree, or holds the trees of one architecture.
weigh_entry() {
  ! has "$ofed_last_resorts" "${1##*/}" || return 0
  if release_in_path "$1" || is_folder "$1/include"; then weigh_ofed "$1"; else walk weigh_ofed "$1" '*'; fi
}

# weigh_installed_ofeds SOURCES: goes through all that is or should be an OFED, the likeliest first.
weigh_installed_ofeds() {
  for home in $ofed_homes; do is_folder "$1/$home/include" || walk weigh_entry "$1/$home" '*'; done
  for home in $ofed_homes; do
    if is_folder "$1/$home/include"; then weigh_ofed "$1/$home" && continue; fi
    for name in $ofed_last_resorts; do walk weigh_ofed "$1/$home" "$name"; done
  done
  for stem in $ofed_source_stems; do walk weigh_ofed "$1" "${stem}[0-9]*"; done
}
