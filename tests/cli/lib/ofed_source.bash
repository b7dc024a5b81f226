# A small OFED as unconfigured source, laid out as DOCA's. Load lib/common and lib/ofed first.

# ofed_source DIR VERSION: its configure adds the kernel's release to the file $OFED_RUNS, and runs
# the shell commands in $OFED_TROUBLE. Its one module is core.c, which exports ofed_call.
ofed_source() {
  local dir=$1
  make_ofed "$dir" "$KERNEL"
  mv "$dir/Module.symvers" "$dir/rdma.symvers"
  rm "$dir"/{compat/config.h,configure.mk.kernel}
  mkdir "$dir/ofed_scripts"
  ln -s ofed_scripts/configure "$dir/configure"
  cat >"$dir/ofed_scripts/configure" <<'END'
#!/bin/sh
for word; do
  case $word in
    --kernel-version=*) KVERSION=${word#*=} ;;
    --kernel-sources=*) objects=${word#*=} ;;
  esac
done
: "${KVERSION:=$(uname -r)}"
echo "configuring for $KVERSION with $*"
echo "$KVERSION" >>"$OFED_RUNS"
eval "$OFED_TROUBLE"
printf '%s\n' "CWD=$PWD" "KVERSION=$KVERSION" "KSRC_OBJ=$objects" "CONFIGURED_WITH=$CC" >configure.mk.kernel
echo '#define HAVE_OFED_FEATURE 1' >compat/config.h
if grep -q 'mem\[' "${objects%build}source/include/linux/module.h"; then
  echo '#define HAVE_OFED_MEMORY 1' >>compat/config.h
fi
echo '/* patched */' >>include/rdma/ib_verbs.h
END
  chmod +x "$dir/ofed_scripts/configure"
  cat >"$dir/makefile" <<'END'
include configure.mk.kernel
all:
	$(MAKE) -C $(KSRC_OBJ) M=$(CWD) modules
	sed 's,/var/tmp/ofed-build,$(CWD),' rdma.symvers >>Module.symvers
END
  echo 'obj-m := core.o' >"$dir/Kbuild"
  cat >"$dir/core.c" <<'END'
#include <linux/module.h>
#include "compat/config.h"
int ofed_call(void);
int ofed_call(void) { return HAVE_OFED_FEATURE; }
#ifdef EXPORT_SYMBOL
EXPORT_SYMBOL(ofed_call);
#endif
MODULE_LICENSE("GPL");
END
  echo 'int ofed_call(void);' >"$dir/include/rdma/ofed_only.h"
  cat >"$dir/dkms.conf" <<END
PACKAGE_NAME=small-ofed
PACKAGE_VERSION="$2"
PRE_BUILD='./configure --kernel-sources=\$kernel_source_dir --as-dkms-says --with-njobs=\$parallel_jobs'
POST_BUILD='./install_everything'
MAKE[0]="make"
END
  # shellcheck disable=SC2016  # the script expands it
  printf '%s\n' '#!/bin/sh' 'echo installed >>"$OFED_RUNS"' >"$dir/install_everything"
  chmod +x "$dir/install_everything"
}

# ofed_runs: the kernels that an OFED has been configured for, sorted, on one line.
ofed_runs() { sort "$OFED_RUNS" | paste -sd ' '; }
