# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# make [KDIR=DIR] [KFEAT=PROGRAM|no] [O2IB=yes|kernel|DIR] [KFEAT_ARGS=...] [CC=...]

KDIR ?= /lib/modules/$(shell uname -r)/build
KFEAT ?= $(if $(shell command -v kfeat),kfeat,no)
O2IB ?= yes

probes := --probes o2ib --probes ./probes.toml --used-by .

# Where there is no kfeat, the script that it exported asks the same questions.
ifeq ($(KFEAT),no)
configure := KFEAT=no $(SHELL) ./kfeat-configure
else
configure := $(KFEAT) configure $(probes)
endif

.PHONY: modules configure script clean

# kfeat.mk runs Kbuild with the kernel and the compiler that the probes had.
modules: configure
	$(MAKE) -f kfeat.mk modules

# This runs every time, so that the answers follow KDIR, O2IB and the compiler. kfeat caches its
# work, and leaves alone a file that would not change.
configure:
	+$(configure) --with-linux $(KDIR) --with-o2ib $(O2IB) $(KFEAT_ARGS)

# For the maintainer, after a change to the probes or to compat.h. CI passes KFEAT_ARGS=--check.
script:
	$(if $(filter no,$(KFEAT)),$(error this needs kfeat: pass KFEAT=PROGRAM))
	$(KFEAT) export $(probes) -o . $(KFEAT_ARGS)

# Not through Kbuild: DKMS cleans without naming a kernel, and before kfeat.mk exists.
clean:
	$(RM) -r *.o .*.o *.ko *.ko.unsigned *.mod *.mod.c .*.cmd .*.d .tmp_versions
	$(RM) Module.symvers modules.order kfeat_config.h kfeat.mk kfeat.json kfeat.cmake kfeat.sh
