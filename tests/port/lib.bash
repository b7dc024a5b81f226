# Debian's kernels under other version numbers, and drivers to port to them.
# shellcheck disable=SC2034,SC2154  # variables are for the tests; bats sets output

load ../cli/lib/common
load ../cli/lib/matrix
load ../cli/lib/ofed

# kernel DIR X.Y [LINE...]: $KERNEL, which says that it is Linux X.Y and has these lines as its
# linux/demo.h.
kernel() {
  local header=$1/include/generated/uapi/linux/version.h
  errata_tree "$1" "$2.0-$1" "${@:3}"
  rm "$header"
  sed "s/^#define LINUX_VERSION_CODE .*/#define LINUX_VERSION_CODE $((${2%.*} << 16 | ${2#*.} << 8))/" \
    "$KERNEL/include/generated/uapi/linux/version.h" >"$header"
}

# driver: makes ./drv, with standard input in its d.c after linux/version.h and linux/demo.h.
driver() {
  mkdir -p drv
  echo 'obj-m := d.o' >drv/Kbuild
  { printf '#include <linux/%s.h>\n' module version demo && cat && echo 'MODULE_LICENSE("GPL");'; } |
    sed -E 's/SINCE\(([0-9]+)\.([0-9]+)\)/LINUX_VERSION_CODE >= KERNEL_VERSION(\1, \2, 0)/g' >drv/d.c
}

# port STATUS ARGUMENT...: ports ./drv into ./out, keeps the JSON in ./report, and puts the patched
# driver in ./patched.
port() {
  kfeat "$1" port drv -o out --json "${@:2}"
  echo "$output" >report
  rm -rf patched
  cp -r drv patched
  patch -s -p1 -d patched <out/port.patch
}

# conditions: each test's new condition, or why it was left, one a line.
conditions() { jq -r '.tests[] | .new_condition // .left' report; }

assert_conditions() { diff <(printf '%s\n' "$@") <(conditions); }

# make_in STATUS DIR TREE: builds a copy of DIR, with the answers to out/probes.toml if it is patched.
make_in() (
  local tree
  tree=$(realpath "$3")
  rm -rf copy
  cp -r "$2" copy
  [ "$2" = drv ] || "$KFEAT" configure -q --with-linux "$tree" --probes out/probes.toml -o copy || exit
  cd copy && build_module "$1" "$tree" modules
)

# takes DIR TREE WORD: the module that is built from DIR on TREE has the string WORD.
takes() { make_in 0 "$1" "$2" && grep -qa "$3" copy/d.o; }
