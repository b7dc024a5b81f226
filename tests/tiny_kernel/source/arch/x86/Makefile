KBUILD_CFLAGS += -fno-PIE -fno-stack-protector
