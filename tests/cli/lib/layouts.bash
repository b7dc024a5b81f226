# Other distributions' layouts of $KERNEL, made of links. Load lib/common first.

# Writes ./pack.toml, with one answer from the source half and two from the object half.
halves_pack() {
  cat >pack.toml <<'TOML'
SOURCE = { header = "rdma/rdma_cm.h" }
SYMVERS = { exported = "rdma_destroy_id" }
CONFIG = { kconfig = "CONFIG_MODULES" }
TOML
}

# mirror HALF DIR: adds links to the files of the source half or the object half.
mirror() {
  mkdir -p "$2/arch"
  cp -rsn "$1/include" "$2"
  cp -rsn "$1/arch/x86" "$2/arch"
  find "$1" -maxdepth 1 -type f -exec cp -n -t "$2" {} +
  ln -sfn "$KERNEL/scripts" "$KERNEL/tools" "$2"
}

single_tree() { mirror "${KERNEL%-*}-common" "$1" && mirror "$KERNEL" "$1"; }

# object_half DIR SOURCE
object_half() {
  mirror "$KERNEL" "$1"
  echo "include $2/Makefile" >"$1/Makefile"
}

# assert_target OBJECTS ARGS...: these arguments reach that object tree, and both halves are read.
assert_target() {
  kfeat 0 configure --probes ./pack.toml "${@:2}"
  assert_answers SOURCE=yes SYMVERS=yes CONFIG=yes
  [ "$(jq -r .target.linux_obj kfeat.json)" = "$1" ]
}
