ccflags-y += -Werror
ccflags-y += -Wno-unused-variable
obj-m := test.o
