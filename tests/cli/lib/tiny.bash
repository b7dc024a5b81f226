# The kernel of tests/tiny_kernel, installed as an older and a newer release under a root of its own.
# Load lib/common first.
# shellcheck disable=SC2034  # the variables are for the tests

# tiny_kernel DIR RELEASE [older|newer]: makes the object tree DIR, whose name ends in a flavour. As
# on Debian, its source lies beside it, with "common" in place of the flavour.
tiny_kernel() {
  local objects=$1 source=${1%-*}-common variant=${3:-older}
  mkdir -p "$source" "$objects"/{arch/x86,include/config,include/generated,tools}
  cp -r "$ROOT/tests/tiny_kernel/source/." "$source"
  cp -r "$ROOT/tests/tiny_kernel/objects/." "$objects"
  find "$source" -name '*.h' -exec sed -i -E "s@ /\* $variant \*/\$@@; /\* (older|newer) \*\/\$/d" {} +
  [ "$variant" = older ] || sed -i '/\tstrlcpy\t/d' "$objects/Module.symvers"
  echo "include $(realpath "$source")/Makefile" >"$objects/Makefile"
  grep ^CONFIG_ "$objects/.config" >"$objects/include/config/auto.conf"
  sed -nE 's/^(CONFIG_.*)=y/#define \1 1/p; s/^(CONFIG_.*)=m/#define \1_MODULE 1/p' "$objects/.config" \
    >"$objects/include/generated/autoconf.h"
  echo "$2" >"$objects/include/config/kernel.release"
  echo "#define UTS_RELEASE \"$2\"" >"$objects/include/generated/utsrelease.h"
}

export KFEAT_ROOT=$BATS_RUN_TMPDIR/tiny
ROLD=6.1.0-10-tiny
RNEW=6.12.5+deb12-tiny
KOLD=$KFEAT_ROOT/usr/src/linux-headers-$ROLD
KNEW=$KFEAT_ROOT/usr/src/linux-headers-$RNEW
KOLD_COMMON=${KOLD%-*}-common
KNEW_COMMON=${KNEW%-*}-common
KERNEL=$KOLD

# The first file of a run to get here installs the two, and the others wait for it.
[ -e "$KFEAT_ROOT/ready" ] || (
  flock 9
  [ ! -e "$KFEAT_ROOT/ready" ] || exit 0
  tiny_kernel "$KOLD" "$ROLD" older
  tiny_kernel "$KNEW" "$RNEW" newer
  touch "$KFEAT_ROOT/ready"
) 9>"$KFEAT_ROOT.lock"
