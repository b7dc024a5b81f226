# --- Choosing the RDMA stack ---

# Sets $mismatch to why the open OFED cannot be used for this kernel, if there is a reason, and $rank
# to how well the release that it names suits the target. The lowest rank is the best.
judge_ofed() {
  linked=1 same_release=2 errata=3 unnamed=4 other=5 mismatch=$ofed_defect
  case $ofed_kernel in
    '') rank=$unnamed ;;
    "$linked_release") rank=$linked ;;
    "$kernel_release") rank=$same_release ;;
    *) if [ -n "$accept_errata" ] && is_errata_of_target "$ofed_kernel"; then rank=$errata; else rank=$other; fi ;;
  esac
  [ -z "$mismatch" ] || return 0
  parent=${ofed%/*}
  translate "${parent##*/}" "$arch_by_ofed_folder"
  if [ "$rank" = "$other" ]; then
    mismatch="it was built for kernel $ofed_kernel, not $kernel_release"
    ! is_errata_of_target "$ofed_kernel" ||
      mismatch="$mismatch; that is another errata of this minor release, which --o2ib-errata accepts"
  elif [ -n "$translated" ] && [ "${kernel_arch:-$translated}" != "$translated" ]; then
    mismatch="it was built for $translated, not $kernel_arch"
  fi
}

# weigh_ofed PLACE: the OFED there becomes $best if it beats all before it. No other is a stand-in
# for a damaged one of a better rank, so that may be the best too.
weigh_ofed() {
  [ -d "$1" ] || [ -h "$1" ] || return 0
  # What cannot be read is a fault only if it may be this kernel's, so a subshell tries it first.
  if said=$({ ! is_folder "$1" || open_ofed "$1"; } 2>&1); then
    is_folder "$1" && open_ofed "$1" && { [ -n "$ofed_is_cut" ] || ! is_kernel_tree "$ofed"; } || return 0
  else
    said=${said#*error: } && ofed=$1 ofed_kernel='' ofed_defect=${said%%"$newline"*} ofed_is_cut=y
  fi
  case $newline$weighed in *"$newline$ofed$newline"*) return ;; esac
  weighed=$weighed$ofed$newline
  if release_in_path "$1"; then ofed_kernel=${ofed_kernel:-$named_release}; fi
  judge_ofed
  [ -z "$linked_release" ] || has "$linked $unnamed" "$rank" || return 0
  score=$((2 * rank))
  if [ -n "$mismatch" ]; then
    passed_over=$passed_over${passed_over:+$newline}"$ofed: $mismatch"
    case $rank in "$other") damage= ;; "$unnamed") damage=$ofed_is_cut ;; *) damage=$ofed_defect ;; esac
    [ -n "$damage" ] || return 0
    score=$((score + 1))
  fi
  # Of two for other errata, the newer is taken.
  newest=$best_kernel
  [ "$score:$rank" != "$best_score:$errata" ] || run_awk releases "list=$ofed_kernel$newline$best_kernel"
  if [ "$score" -lt "$best_score" ] || [ "$newest" != "$best_kernel" ]; then
    best=$ofed best_score=$score best_kernel=$ofed_kernel best_defect=$ofed_defect
  fi
}

discover_ofed() {
  weighed='' best='' best_score=99 best_kernel='' best_defect=''
  weigh_installed_ofeds "$system_root/usr/src"
  ofed=
  if [ -n "$best_defect" ]; then
    fail 3 "the OFED for $kernel_release in $best cannot be used: $best_defect" \
      'fix: reinstall its devel package, or pass --with-o2ib=kernel'
  elif [ -n "$best" ]; then
    open_ofed "$best"
    ofed_kernel=$best_kernel
    check_crcs 3
  elif [ -n "$linked_release" ]; then
    fail 3 "$kernel_release loads $linked_module, of an OFED that was built for $linked_release, and that OFED's headers are not installed" \
      'fix: install its devel package, name its folder with --with-o2ib, or pass --with-o2ib=kernel'
  elif [ -n "$passed_over" ]; then
    notice "no installed OFED fits $kernel_release, so the kernel's own RDMA stack is tried$newline$passed_over"
  else
    passed_over=$(for home in $ofed_homes; do printf '%s\n' "$system_root/usr/src/$home: no OFED there"; done)
  fi
}

take_named_ofed() {
  absolute "$with_o2ib"
  ! is_file "$path" || fail 2 "--with-o2ib: $with_o2ib is not a folder; only kfeat itself unpacks packages"
  open_ofed "$with_o2ib"
  matches "$with_o2ib" '*/*' || is_folder "$ofed" || fail 2 "--with-o2ib: '$with_o2ib' is not auto, yes, kernel, no or a folder"
  # Whether it is this very kernel shows once Kbuild has named the source half.
  if is_kernel_tree "$ofed"; then
    kernel_as_ofed=$ofed ofed=
    return
  fi
  # The modules that are installed matter only for an OFED that was built for another kernel.
  [ "${ofed_kernel:-$kernel_release}" = "$kernel_release" ] || find_linked_stack
  judge_ofed
  [ -z "$mismatch" ] || fail 2 "--with-o2ib: cannot use $ofed: $mismatch" \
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
    auto | yes) find_linked_stack; discover_ofed ;;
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
