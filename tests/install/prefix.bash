# An installed kfeat whose prefix has since been moved. Load ../cli/lib/common first.
# shellcheck disable=SC2034  # KFEAT is for the tests

PREFIX=$BATS_FILE_TMPDIR/moved
KFEAT=$PREFIX/bin/kfeat

setup_file() {
  cmake --install "$ROOT/build" --prefix "$BATS_FILE_TMPDIR/first" >/dev/null
  mv "$BATS_FILE_TMPDIR/first" "$PREFIX"
}
