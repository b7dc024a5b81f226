#!/usr/bin/env bats
# What "cmake --install" leaves, after the prefix was moved.

load ../cli/lib/common
load prefix

# completions WORD...: what bash offers for the last word of "kfeat WORD...".
completions() {
  COMP_WORDS=("$KFEAT" "$@")
  COMP_CWORD=$#
  # shellcheck source=packaging/kfeat.bash
  source "$PREFIX/share/bash-completion/completions/kfeat"
  _kfeat "$KFEAT" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

@test "a moved prefix configures a kernel with the built-in pack" {
  kfeat 0 configure --with-linux "$K61"
  assert_answers HAVE_O2IB=yes HAVE_FMR_POOL_API=no
  grep -qx '#define HAVE_O2IB 1' kfeat_config.h
}

@test "every link in the installed pages leads to an installed file" {
  local page link count=0
  while IFS=: read -r page link; do
    [ -e "$(dirname "$page")/${link#](}" ] || { echo "$page: $link" && false; }
    count=$((count + 1))
  done < <(grep -ro --include='*.md' ']([^)#:]*' "$PREFIX/share/doc/kfeat")
  [ "$count" -gt 20 ]
}

@test "no installed text names the checkout or the first prefix" {
  run -1 grep -rIF -e "$ROOT/" -e "$BATS_FILE_TMPDIR/first" "$PREFIX/share/"{aclocal,cmake,bash-completion}
}

@test "the man page formats without a warning, and has every command and option" {
  run --separate-stderr -0 groff -man -ww -Tascii -P-cbou "$PREFIX/share/man/man1/kfeat.1"
  [ -z "$stderr" ]
  local command options
  for command in $(completions ""); do
    read -ra options < <(completions "$command" --)
    [ "${#options[@]}" -gt 1 ]
    assert_has "$output" "kfeat $command" "${options[@]}"
  done
}

@test "bash completes commands, each command's own options, and their values" {
  assert_has "$(completions "")" configure list targets explain diff audit verify matrix history merge
  [ "$(completions con)" = configure ]
  [ "$(completions configure --with-l)" = "--with-linux --with-linux-obj" ]
  [ "$(completions matrix --sh)" = --shard ]
  [ -z "$(completions list --sh)" ]
  [ "$(completions configure --engine k)" = kbuild ]
  [ "$(completions configure --with-o2ib = k)" = kernel ]
  [ "$(completions configure --engine =)" = "fast kbuild" ]
}
