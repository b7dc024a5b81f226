#!/usr/bin/env bats
# The answers and the outer make's words, where Kbuild and the project's Makefiles nest.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/export

@test "a subfolder gets the answers, unless it has a kfeat.mk of its own that says no" {
  mkdir plain own
  echo 'SHARED.kconfig = "MODULES"' >pack.toml
  echo 'SHARED.kconfig = "KASAN"' >own/pack.toml
  kfeat 0 configure --with-linux "$K61" --probes ./own/pack.toml -o own
  KBUILD_OUTPUT=$K612 kfeat 0 configure --with-linux "$K61" --probes ./pack.toml
  assert_has "$stderr" 'KBUILD_OUTPUT in the environment names another tree'
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := plain/ own/' >Kbuild
  echo '$(info plain=$(SHARED) on $(KERNELRELEASE).)' >plain/Kbuild
  printf '%s\n' 'include $(src)/kfeat.mk' '$(info own=$(SHARED).)' >own/Kbuild
  KBUILD_OUTPUT=$K612 run -0 make -s -f kfeat.mk
  assert_has "$output" 'plain=y on 6.1.' 'own=.'
}

@test "a word of the user's counts inside Kbuild too, where \$(M) is the module's folder" {
  printf '%s\n' 'MARK.value = "MARK"' 'PEER.exported = "peer_get"' >pack.toml
  export_packs ./pack.toml
  printf '0x12345678\tpeer_get\t/build/gpu\tEXPORT_SYMBOL\t\n' >gpu.symvers
  touch m.c
  printf 'obj-m := m.o\n$(obj)/m.o: $(obj)/kfeat.json\n$(obj)/kfeat.json:\n\t%s\n\t%s\n' \
    "cd $PWD && $KFEAT configure --probes ./pack.toml --with-linux $K61" \
    "cd $PWD && KFEAT=no sh kfeat-configure -o ours --with-linux $K61" >Kbuild
  make -s -C "$K61" M="$PWD" CFLAGS_MODULE=-DMARK=3 'KBUILD_EXTRA_SYMBOLS=$(M)/gpu.symvers' m.o
  assert_answers MARK=3 PEER=yes
  diff kfeat_config.h ours/kfeat_config.h
}
