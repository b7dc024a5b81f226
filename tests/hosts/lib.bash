# Shared by the tests of other hosts' tools. Load lib/common, lib/export and lib/ofed first.

# Writes and exports ./pack.toml. It has each way to say no, and enough C for a precompiled header.
varied_pack() {
  cat >pack.toml <<'END'
includes = ["linux/slab.h"]
ARITY.arity = "kfree"
ABSENT.function = "no_such_function"
SIZE.value = "sizeof(struct list_head)"
WARNS.code = "int unused;"
DROPS_CONST.code = "int unused; const char *c = 0; char *p = c; return *p;"
WARNS_THEN_FAILS.code = "int unused; { int idle; } return kfree(0, 0);"
BAD_MACRO_CALL.code = "return IS_ENABLED(1, 2);"
LINKS = { code = "int unused; kfree(0);", link = true }
ALSO_LINKS = { code = "kfree_sensitive(0);", link = true }
NO_LINK = { prelude = "void hidden(void);", code = "hidden();", link = true }
END
  export_packs ./pack.toml
}

assert_varied_answers() {
  assert_answers ARITY=1 ABSENT=no SIZE=16 WARNS=yes DROPS_CONST=no WARNS_THEN_FAILS=no \
    BAD_MACRO_CALL=no LINKS=yes ALSO_LINKS=yes NO_LINK=no
}

# assert_builds_with_answers: kfeat.mk builds a module whose subfolder needs an answer.
assert_builds_with_answers() {
  mkdir -p hw
  # shellcheck disable=SC2016  # make expands them
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := hw/' >Kbuild
  # shellcheck disable=SC2016
  printf '%s\n' 'obj-$(if $(LINKS),m) := yes.o' 'obj-$(if $(NO_LINK),m) += no.o' >hw/Kbuild
  printf '%s\n' '#include <linux/module.h>' '#include "../kfeat_config.h"' 'MODULE_LICENSE("GPL");' >hw/yes.c
  make -s -j2 -f kfeat.mk
  assert_has "$(modinfo -F vermagic hw/yes.ko)" "$R61 "
}
