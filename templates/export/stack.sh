# --- Choosing the RDMA stack ---

# Sets $rank: how well the release that the open OFED names suits the target.
rank_ofed() {
  if [ -z "$ofed_kernel" ]; then
    rank=unnamed
  elif [ "$ofed_kernel" = "$linked_release" ]; then
    rank=linked
  elif [ "$ofed_kernel" = "$kernel_release" ]; then
    rank=same
  elif [ -n "$accept_errata" ] && is_errata_of_target "$ofed_kernel"; then
    rank=errata
  else
    rank=other
  fi
}

# Whether the open OFED can be used for this kernel. If not, $mismatch says why.
ofed_fits() {
  rank_ofed
  mismatch=$ofed_defect
  [ -z "$mismatch" ] || return 1
  if [ "$rank" = other ]; then
    mismatch="it was built for kernel $ofed_kernel, not $kernel_release"
    ! is_errata_of_target "$ofed_kernel" ||
      mismatch="$mismatch; that is another errata of this minor release, which --o2ib-errata accepts"
    return 1
  fi
  case ${ofed%/*} in
    */x86_64 | */amd64) ofed_arch=x86_64 ;;
    */aarch64 | */arm64) ofed_arch=arm64 ;;
    */s390x) ofed_arch=s390 ;;
    *) ofed_arch=${ofed%/*} && case ${ofed_arch##*/} in ppc* | powerpc*) ofed_arch=powerpc ;; *) return 0 ;; esac ;;
  esac
  mismatch="it was built for $ofed_arch, not $kernel_arch"
  [ "$ofed_arch" = "${kernel_arch:-$ofed_arch}" ]
}

# weigh_ofed WANTED_RANK PLACE: if the OFED there has that rank, adds it to $fitting or $passed_over.
weigh_ofed() {
  is_folder "$2" || return 0
  release_in_path "$2"
  place_release=$named_release
  if [ -r "$2" ] && [ -x "$2" ]; then
    open_ofed "$2"
    [ -n "$ofed_is_cut" ] || ! is_kernel_tree "$ofed" || return 0
  else
    ofed=$2 ofed_kernel='' ofed_defect="cannot read $2: Permission denied" ofed_is_cut=y
  fi
  ofed_kernel=${ofed_kernel:-$place_release}
  rank_ofed
  [ "$rank" = "$1" ] || return 0
  case $newline$weighed in *"$newline$ofed$newline"*) return ;; esac
  weighed=$weighed$ofed$newline
  if ofed_fits; then
    # Of two for other errata, the newer is taken.
    newest=$ofed_kernel
    [ -z "$fitting" ] || run_awk releases "list=$ofed_kernel$newline$fitting_kernel"
    if [ -z "$fitting" ] || [ "$newest" != "$fitting_kernel" ]; then fitting=$ofed fitting_kernel=$ofed_kernel; fi
    return
  fi
  passed_over=$passed_over${passed_over:+$newline}"$ofed: $mismatch"
  case $rank in
    other) ;;
    unnamed) [ -z "$ofed_is_cut" ] || damaged="$ofed cannot be used: $ofed_defect" ;;
    *) [ -z "$ofed_defect" ] || damaged="$ofed cannot be used: $ofed_defect" ;;
  esac
}

discover_ofed() {
  find_ofed_places
  weighed='' fitting='' damaged=''
  # No other OFED is a stand-in for a damaged one, or for the one whose modules will be loaded.
  ranks='same errata unnamed other'
  [ -z "$linked_release" ] || ranks='linked unnamed'
  for wanted_rank in $ranks; do
    for_each "$places" weigh_ofed "$wanted_rank"
    if [ -n "$fitting" ]; then
      open_ofed "$fitting"
      ofed_kernel=$fitting_kernel
      check_crcs 3
      return
    fi
    [ -z "$damaged" ] || fail 3 "the OFED for $kernel_release in $damaged" \
      'fix: reinstall its devel package, or pass --with-o2ib=kernel'
  done
  ofed=
  [ -z "$linked_release" ] ||
    fail 3 "$kernel_release loads $linked_module, of an OFED that was built for $linked_release, and that OFED's headers are not installed" \
      'fix: install its devel package, name its folder with --with-o2ib, or pass --with-o2ib=kernel'
  [ -z "$passed_over" ] ||
    notice "no installed OFED fits $kernel_release, so the kernel's own RDMA stack is tried$newline$passed_over"
}

take_named_ofed() {
  absolute "$with_o2ib"
  ! is_file "$path" || fail 2 "--with-o2ib: $with_o2ib is not a folder; only kfeat itself unpacks packages"
  open_ofed "$with_o2ib"
  case $with_o2ib in
    */*) ;;
    *) is_folder "$ofed" || fail 2 "--with-o2ib: '$with_o2ib' is not auto, yes, kernel, no or a folder" ;;
  esac
  # Whether it is this very kernel shows once Kbuild has named the source half.
  if is_kernel_tree "$ofed"; then
    kernel_as_ofed=$ofed ofed=
    return
  fi
  # The modules that are installed matter only for an OFED that was built for another kernel.
  [ "${ofed_kernel:-$kernel_release}" = "$kernel_release" ] || find_linked_stack
  ofed_fits || fail 2 "--with-o2ib: cannot use $ofed: $mismatch" \
    "fix: pass an OFED that was built for $kernel_release, or --with-o2ib=kernel"
  check_crcs 2
}

# Sets $ofed, which is empty for the kernel's own stack and for none, and the OFED's flags.
choose_stack() {
  ofed='' kernel_as_ofed='' passed_over='' linked_release='' ofed_flags='' compat_header='' ofed_symvers=''
  if [ -z "$modules_root" ]; then modules_root=$system_root; else absolute "$modules_root" && modules_root=$path; fi
  usual_advice=$read_advice
  read_advice="make it readable, name the OFED's folder with --with-o2ib, or pass --with-o2ib=kernel"
  case $with_o2ib in
    no | kernel) ;;
    auto | yes)
      find_linked_stack
      discover_ofed
      ;;
    *) take_named_ofed ;;
  esac
  read_advice=$usual_advice
  [ -n "$ofed" ] || return 0
  ! same_file "$ofed/Module.symvers" "$kernel_objects/Module.symvers" ||
    fail 3 "$ofed/Module.symvers is the kernel's Module.symvers, so the OFED's headers would meet the kernel's symbols" \
      "fix: build the OFED's modules, or pass --with-o2ib=kernel"
  ofed_flags="${ofed_backports:+$ofed_backports }-I$ofed/include -I$ofed/include/uapi"
  if is_file "$ofed/include/linux/compat-2.6.h"; then compat_header=$ofed/include/linux/compat-2.6.h; fi
  if is_file "$ofed/Module.symvers"; then ofed_symvers=$ofed/Module.symvers; fi
  find_ofed_version
}
