# This does what Kbuild does for `make M=DIR NAME.o` and `make M=DIR modules`, where each module is
# one C file in DIR. It runs in the object tree, which O= may name.
MAKEFLAGS += -rR
srctree := $(realpath $(dir $(lastword $(MAKEFILE_LIST))))

ifneq ($(O),)
.PHONY: $(MAKECMDGOALS)
$(MAKECMDGOALS):
	@$(MAKE) -C $(O) -f $(srctree)/Makefile O= $@
else

ARCH ?= x86
CC = $(CROSS_COMPILE)gcc
KERNELRELEASE = $(file <include/config/kernel.release)
-include .kernelvariables
include include/config/auto.conf

NOSTDINC_FLAGS := -nostdinc
LINUXINCLUDE := -I$(srctree)/include -I./include -I$(srctree)/include/uapi \
	-include $(srctree)/include/linux/kconfig.h
KBUILD_CFLAGS := -std=gnu11 -O2 -Wall -Werror=implicit-function-declaration -Werror=strict-prototypes \
	-Werror=implicit-int -Werror=incompatible-pointer-types -Werror=return-type
include $(srctree)/arch/$(ARCH)/Makefile

obj := $(M)
src := $(M)
include $(firstword $(wildcard $(M)/Kbuild) $(M)/Makefile)

pound := \#
compile = $(CC) -Wp,-MMD,$(@D)/.$(@F).d $(NOSTDINC_FLAGS) $(LINUXINCLUDE) -D__KERNEL__ $(KCPPFLAGS) \
	$(KBUILD_CFLAGS) $(KCFLAGS) $(ccflags-y) $(CFLAGS_$*.o) -DMODULE $(CFLAGS_MODULE) -DKBUILD_MODNAME='"$*"'
saved = $(subst $(pound),$$(pound),$(subst $$,$$$$,$(compile) -c -o $@ $<))

.PHONY: modules FORCE
.SECONDARY:
modules: $(obj-m:%.o=$(obj)/%.ko)

$(filter %.o %.i %.s,$(MAKECMDGOALS)): %: $(obj)/%

$(obj)/%.o: $(src)/%.c FORCE
	@$(compile) -c -o $@ $<
	@$(file >$(@D)/.$(@F).cmd,savedcmd_$@ := $(saved))
	@$(file >>$(@D)/.$(@F).cmd,source_$@ := $<)

$(obj)/%.i: $(src)/%.c FORCE
	@$(compile) -E -o $@ $<

$(obj)/%.s: $(src)/%.c FORCE
	@$(compile) -S -o $@ $<

$(obj)/%.ko: $(obj)/%.o
	@scripts/mod/modpost $< $(KERNELRELEASE) Module.symvers $(KBUILD_EXTRA_SYMBOLS) >$(obj)/$*.mod.c
	@$(CC) -r -nostdlib -o $@ $< $(obj)/$*.mod.c

endif
