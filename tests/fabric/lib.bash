# Builds examples/portinfo, and the libraries that stand in for hardware. Load ../cli/lib/common first.

# build_portinfo DIR [MESON_OPTION...]: leaves DIR/portinfo, built with no warning.
build_portinfo() {
  meson setup --werror -Dkfeat="$KFEAT" "${@:2}" "$1" "$ROOT/examples/portinfo"
  ninja -C "$1" -j 2
}

# build_mock NAME: leaves ./NAME.so, for LD_PRELOAD.
build_mock() {
  cc -Wall -Werror -shared -fPIC -o "$1.so" "$ROOT/tests/fabric/$1.c"
}
