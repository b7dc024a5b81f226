# Make reads this before each of Kbuild's own files, through MAKEFILES. It has every folder say which
# objects go into which module. Kbuild sets obj to the folder that it builds.
ifdef obj
# A module is made of the objects that its variables list, or else of the one with its own name.
kfeat_listed = $($1-objs) $($1-y) $($1-m)
kfeat_objects = $(if $(strip $(kfeat_listed) $($1-)),$(filter-out $1.o %/,$(kfeat_listed)),$1.o)
kfeat_modules = $(basename $(patsubst $(obj)/%,%,$(filter %.o,$(obj-m))))

# The first is the goal of older kernels.
__build $(obj)/: kfeat-record
.PHONY: kfeat-record
kfeat-record:
	@$(foreach name,$(kfeat_modules),printf '%s\0' kfeat-module "$$PWD" \
	  $(addprefix $(obj)/,$(name).o $(call kfeat_objects,$(name))) >>$(kfeat_records);) :
# The top folder then fails, so that make stops before modpost.
	@$(if $(filter $(kfeat_top),$(abspath $(obj))),printf '%s\0' kfeat-top "$$PWD" \
	  '$(KBUILD_MODPOST_WARN)' $(KBUILD_EXTRA_SYMBOLS) >>$(kfeat_records); exit $(kfeat_stop))
endif

# A Makefile may take the first name in this list for its own.
MAKEFILE_LIST :=
