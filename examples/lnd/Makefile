# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# make [KDIR=DIR] [KFEAT=PROGRAM] [O2IB=yes|kernel|DIR] [KFEAT_ARGS=...] [CC=...]

KDIR ?= /lib/modules/$(shell uname -r)/build
KFEAT ?= kfeat
O2IB ?= yes

# Kbuild ignores make's default CC and the environment's, so kfeat must too. ARCH, CROSS_COMPILE,
# LLVM and KCFLAGS reach both through the environment.
ifeq ($(origin CC),command line)
toolchain := 'CC=$(CC)'
endif

.PHONY: modules configure clean

modules: configure
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# This runs every time, so that the answers follow KDIR, O2IB and the compiler. kfeat caches its
# work, and leaves alone a file that would not change.
configure:
	+$(KFEAT) configure --with-linux $(KDIR) --with-o2ib $(O2IB) \
		--probes o2ib --probes ./probes.toml $(toolchain) $(KFEAT_ARGS)

# Not through Kbuild: DKMS cleans without naming a kernel, and before kfeat.mk exists.
clean:
	$(RM) -r *.o .*.o *.ko *.ko.unsigned *.mod *.mod.c .*.cmd .*.d .tmp_versions
	$(RM) Module.symvers modules.order kfeat_config.h kfeat.mk kfeat.json kfeat.cmake kfeat.sh
