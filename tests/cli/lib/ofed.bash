# Made-up MLNX_OFED trees, built from a kernel's headers, and modules to build against them.
# Load lib/common first.
# shellcheck disable=SC2154  # bats sets status and output

# make_ofed DIR KERNEL_TREE: a configured OFED for that Debian or tiny kernel. It has the kernel's RDMA
# headers and symbols, the latter under module paths of its own and with CRCs that start 0x0fed.
# Its config.h defines HAVE_OFED_FEATURE and leaves HAVE_OFED_LACK undefined.
make_ofed() {
  local dir=$1 tree=$2 headers=${2%-*}-common/include
  mkdir -p "$dir"/{compat,include/linux,include/uapi}
  cp -rL "$headers/rdma" "$dir/include"
  cp -rL "$headers/uapi/rdma" "$dir/include/uapi"
  printf '%s\n' '#define HAVE_OFED_FEATURE 1' '/* #undef HAVE_OFED_LACK */' >"$dir/compat/config.h"
  printf '%s\n' '#ifndef LINUX_26_COMPAT_H' '#define LINUX_26_COMPAT_H' \
    '#include "../../compat/config.h"' '#endif' >"$dir/include/linux/compat-2.6.h"
  printf '%s\n' 'CWD=/var/tmp/ofed-build' 'BACKPORT_INCLUDES=' "KVERSION=${tree##*/linux-headers-}" \
    >"$dir/configure.mk.kernel"
  awk -F '\t' -v OFS='\t' '$3 ~ /^drivers\/infiniband\/core\// {
    $1 = "0x0fed" substr($1, 7); $3 = "/var/tmp/ofed-build/" $3; print }' \
    "$tree/Module.symvers" >"$dir/Module.symvers"
}

# ofed_export DIR SYMBOL [EXPORT_KIND [NAMESPACE]]: adds a symbol, with the CRC 0x0fed0001.
ofed_export() {
  printf '0x0fed0001\t%s\t/var/tmp/ofed-build/compat/mlx_compat\t%s\t%s\n' \
    "$2" "${3:-EXPORT_SYMBOL}" "${4:-}" >>"$1/Module.symvers"
}

# ofed_unexport DIR SYMBOL
ofed_unexport() {
  sed -i "/\t$2\t/d" "$1/Module.symvers"
}

# ofed_four_argument_create_id DIR: rdma_create_id() as RHEL 6 had it, a function with no namespace.
ofed_four_argument_create_id() {
  sed -i '/^#define rdma_create_id(/,/KBUILD_MODNAME)/c\
struct rdma_cm_id *rdma_create_id(rdma_cm_event_handler event_handler, void *context,\
				  enum rdma_ucm_port_space ps, enum ib_qp_type qp_type);' "$1/include/rdma/rdma_cm.h"
  ofed_export "$1" rdma_create_id
}

# build_module STATUS KERNEL_TREE [ARGUMENT...]: runs Kbuild on the working directory, expects that
# exit status, and sets $output.
build_module() {
  local expected=$1 tree=$2
  shift 2
  run env LC_ALL=C make -C "$tree" M="$PWD" "$@"
  [ "$status" -eq "$expected" ] && return
  printf 'make exited %s, not %s\n%s\n' "$status" "$expected" "$output" >&2
  return 1
}

# imported_crc MODULE SYMBOL: the CRC that modpost recorded for an import of MODULE.ko.
imported_crc() {
  printf '0x%08x\n' "$(sed -n "s/.*{ *\(0x[0-9a-f]*\), \"$2\" *}.*/\1/p" "$1.mod.c")"
}

# assert_stack STACK [PATH]: ./kfeat.json names that RDMA stack.
assert_stack() {
  local found
  found=$(jq -r '.target.o2ib | .stack + if .stack == "external" then " " + .path else "" end' kfeat.json)
  [ "$found" = "$1${2:+ $(realpath "$2")}" ] || { echo "the stack is $found, not $*" >&2; return 1; }
}

# reason NAME: why ./kfeat.json has that answer.
reason() {
  jq -r --arg name "$1" '.results[$name].reason' kfeat.json
}

# link TARGET PLACE: links to one tree share its cached answers.
link() { mkdir -p "$(dirname "$2")" && ln -s "$1" "$2"; }

unconfigured_source() {
  make_ofed "$1" "$KERNEL"
  rm "$1"/{compat/config.h,configure.mk.kernel,Module.symvers}
}

# renamed_kernel RELEASE: ./tree is $KERNEL under another name.
renamed_kernel() {
  mkdir tree
  ln -s "$KERNEL"/{.config,.kernelvariables,Makefile,arch,scripts,tools} tree/
  cp -r "$KERNEL"/{Module.symvers,include} tree/
  echo "#define UTS_RELEASE \"$1\"" >tree/include/generated/utsrelease.h
}

# other_ofed DIR RELEASE: an OFED that says it was built for that release.
other_ofed() {
  make_ofed "$1" "$KERNEL"
  echo "KVERSION=$2" >"$1/configure.mk.kernel"
}
