#!/usr/bin/env bats
# With an OFED, what only the kernel's RDMA stack has is absent, and macro names must not clash.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed
load lib/either

setup_file() {
  # kfeat.mk must keep a comma away from the functions of make.
  export OFED=$BATS_FILE_TMPDIR/of,ed
  make_ofed "$OFED" "$KOLD"
  rm "$OFED"/include/rdma/{mr_pool,iba}.h "$OFED/include/uapi/rdma/vmw_pvrdma-abi.h"
  echo '#include <rdma/iba.h>' >"$OFED/include/rdma/leaky.h"
  touch "$OFED/include/linux/only_in_ofed.h"
  printf '#if defined(HAVE_OFED_FEATURE) && !defined(HAVE_OFED_LACK)\n#endif\n' >"$OFED/include/uapi/rdma/reader.h"
  printf '%s\n' '#define HAVE_OFED 1' '/* #undef HAVE_OFED_L */' >>"$OFED/compat/config.h"
  ofed_unexport "$OFED" ib_mr_pool_get
  ofed_export "$OFED" ofed_only EXPORT_SYMBOL_GPL OFED
}

configure() { kfeat "$1" configure --with-linux "$KOLD" --with-o2ib "$OFED" --probes ./pack "${@:2}"; }

pack() { mkdir -p pack && cat >pack/pack.toml; }

@test "a header or an RDMA symbol that only the kernel has is absent, however a probe names it" {
  pack <<'TOML'
HEADER = { header = "rdma/mr_pool.h" }
UAPI = { header = "rdma/vmw_pvrdma-abi.h" }
UAPI_IN_FULL = { header = "uapi/rdma/vmw_pvrdma-abi.h" }
INCLUDED = { function = "ib_mr_pool_get", includes = ["rdma/mr_pool.h"] }
IN_PRELUDE = { prelude = "#include <rdma/iba.h>", code = "" }
QUOTED = { prelude = '#include "rdma/iba.h"', code = "" }
BY_OWN_HEADER = { prelude = '#include "own.h"', code = "" }
SYMBOL = { exported = "ib_mr_pool_get" }
LINKED = { prelude = "void ib_mr_pool_get(void);", code = "ib_mr_pool_get();", link = true }
SHARED_HEADER = { header = "rdma/ib_sa.h" }
SHARED_SYMBOL = { exported = "ib_mr_pool_put" }
OWN_SYMBOL = { exported = "ofed_only", requires = "HAVE_O2IB" }
CORE_SYMBOL = { exported = "kfree" }
TOML
  echo '#include <rdma/iba.h>' | tee pack/own.h >pack/WHOLE_FILE.c
  printf '%s\n' 'int first;' '#include <linux/module.h>' '#include <rdma/iba.h>' >pack/LATE.c
  local name absent=(LATE HEADER UAPI UAPI_IN_FULL INCLUDED IN_PRELUDE QUOTED BY_OWN_HEADER SYMBOL LINKED WHOLE_FILE)
  kfeat 0 configure --with-linux "$KOLD" --with-o2ib kernel --probes ./pack
  assert_answers "${absent[@]/%/=yes}"
  configure 0
  assert_answers "${absent[@]/%/=no}" SHARED_HEADER=yes SHARED_SYMBOL=yes OWN_SYMBOL=yes CORE_SYMBOL=yes
  for name in "${absent[@]}"; do
    assert_has "$(reason "$name")" 'only the kernel' 'the OFED in use does not'
  done
  kfeat 0 configure --with-linux "$KOLD" --without-o2ib --no-symvers --probes ./pack
  assert_answers HEADER=skipped LATE=skipped SYMBOL=skipped OWN_SYMBOL=skipped
}

@test "a macro that the OFED's config.h decides the same way is a notice" {
  pack <<'TOML'
HAVE_OFED_FEATURE = { exported = "kfree" }
HAVE_OFED_LACK = { exported = "no_such_symbol" }
TOML
  configure 0
  assert_has "$stderr" "$OFED/compat/config.h also decides" HAVE_OFED_FEATURE HAVE_OFED_LACK
}

@test "a macro that it decides the other way, and that its headers read, is an error, which --prefix cures" {
  pack <<'TOML'
HAVE_OFED_FEATURE = { exported = "no_such_symbol" }
HAVE_OFED_LACK = { exported = "kfree" }
TOML
  configure 2
  assert_has "$stderr" 'HAVE_OFED_FEATURE: kfeat leaves it undefined, the OFED defines it as 1' \
    'HAVE_OFED_LACK: kfeat defines it as 1, the OFED leaves it undefined' --prefix
  [ ! -e kfeat_config.h ]
  configure 0 --prefix MY_
  assert_lacks "$stderr" config.h
  assert_has "$(cat kfeat_config.h)" '#define MY_HAVE_OFED_LACK 1' '/* #undef MY_HAVE_OFED_FEATURE */'
}

@test "if its headers do not read that macro, the module gets kfeat's answer" {
  pack <<<$'HAVE_OFED.exported = "no_such_symbol"\nHAVE_OFED_L.exported = "kfree"'
  configure 0
  assert_has "$stderr" 'also decides HAVE_OFED, HAVE_OFED_L;'
  [ "$(cc -E -dM -include "$OFED/compat/config.h" kfeat_config.h | grep -wE 'HAVE_OFED(_L)?')" = '#define HAVE_OFED_L 1' ]
  pack <<<'HAVE_OFED.value = "2"'
  configure 2
  assert_has "$stderr" 'HAVE_OFED: kfeat defines it as 2, the OFED defines it as 1'
}

@test "a probe with stack = \"kernel\" sees neither the OFED's headers, nor its macros, nor its symbols" {
  local name question
  printf '%s\n' 'stack = "kernel"' 'COMBINED.all = ["!OWN_HEADER", "OFED_HEADER"]' | pack
  while read -r name question; do
    printf '%s\n' "OWN_$name = { $question }" "OFED_$name = { $question, stack = \"o2ib\" }"
  done >>pack/pack.toml <<'END'
HEADER header = "linux/only_in_ofed.h"
MACRO constant = "HAVE_OFED_FEATURE", werror = true
SYMBOL exported = "ofed_only"
REPLACED exported = "ib_mr_pool_get"
HIDDEN prelude = "#include <rdma/iba.h>", code = ""
END
  configure 0 KBUILD_EXTRA_SYMBOLS="$OFED/Module.symvers"
  assert_answers COMBINED=yes OWN_{HEADER,MACRO,SYMBOL}=no OWN_{REPLACED,HIDDEN}=yes \
    OFED_{HEADER,MACRO,SYMBOL}=yes OFED_{REPLACED,HIDDEN}=no
}

@test "with 'namespaces', a symbol of any other namespace is a no" {
  pack <<'TOML'
NONE = { exported = "ofed_only", namespaces = [] }
LISTED = { exported = "ofed_only", namespaces = ["OTHER", "OFED"] }
LINKED = { prelude = "int ofed_only(void);", code = "ofed_only();", link = true, namespaces = "OTHER" }
PLAIN = { exported = "kfree", namespaces = [] }
TOML
  configure 0
  assert_answers NONE=no LISTED=yes LINKED=no PLAIN=yes
  assert_has "$(reason NONE)" 'in the namespace OFED'
}

@test "a prefix can cause a clash too" {
  pack <<<'OFED_LACK = { exported = "kfree" }'
  configure 2 --prefix HAVE_
  assert_has "$stderr" 'HAVE_OFED_LACK: kfeat defines it'
}

@test "a kernel header that the OFED's own headers pull in gets a notice" {
  pack <<<'LEAKED = { function = "IBA_GET", includes = ["rdma/leaky.h"] }'
  configure 0
  assert_answers LEAKED=yes
  assert_has "$stderr" 'pull in <rdma/iba.h>, which only the kernel has'
}

@test "that notice is also given when the snippet itself includes the OFED's header" {
  pack <<<'LEAKED = { prelude = "#include <rdma/leaky.h>", code = "" }'
  configure 0
  assert_answers LEAKED=yes
  assert_has "$stderr" 'pull in <rdma/iba.h>, which only the kernel has'
}
