# Builds examples/lnd outside the checkout. Load lib/common first.
# shellcheck disable=SC2154  # bats sets status and output

# copy_lnd DIR
copy_lnd() {
  mkdir -p "$1"
  cp "$ROOT"/examples/lnd/{*.c,*.h,Makefile,Kbuild,*.toml,dkms.conf,kfeat-configure} "$1"
}

# make_lnd [ARGUMENT...]: runs make in the working directory, expects success, and sets $output.
make_lnd() {
  run env LC_ALL=C make -j2 KFEAT="$KFEAT" "$@"
  [ "$status" -eq 0 ] || { printf 'make exited %s\n%s\n' "$status" "$output" >&2; return 1; }
}

# lnd_imports: the symbols that ./lnd.ko imports, with a space on either side of each.
lnd_imports() {
  echo " $(nm --undefined-only --format=just-symbols lnd.ko | xargs) "
}
