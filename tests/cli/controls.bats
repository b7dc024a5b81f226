#!/usr/bin/env bats
# A "no" needs evidence: what the tools or the tree got wrong is exit 3, with its real cause.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs
load lib/ofed

# assembler TEXT: puts an `as` on PATH that runs this shell text first.
assembler() {
  mkdir -p bin
  printf '#!/bin/bash\n%s\nexec /usr/bin/as "$@"\n' "$1" >bin/as
  chmod +x bin/as
  PATH=$PWD/bin:$PATH
}

# own_tree [TREE]: ./tree, the older kernel or that tree, with files that a test may change.
own_tree() {
  mkdir tree
  ln -s "${1:-$KOLD}"/{.kernelvariables,Makefile,arch,scripts,tools} tree/
  cp -r "${1:-$KOLD}"/{.config,Module.symvers,include} tree/
}

# set_option NAME y|n: in ./tree, as 'make modules_prepare' would leave it.
set_option() {
  sed -i "/CONFIG_$1[= ]/d" tree/include/{config/auto.conf,generated/autoconf.h}
  [ "$2" = y ] || return 0
  echo "CONFIG_$1=y" >>tree/include/config/auto.conf
  echo "#define CONFIG_$1 1" >>tree/include/generated/autoconf.h
}

# Makes kfeat obey permissions even when root runs the tests.
without_privileges() {
  [ "$(id -u)" -eq 0 ] || return 0
  printf '#!/bin/sh\nexec setpriv --bounding-set=-dac_override,-dac_read_search "%s" "$@"\n' "$KFEAT" >plain-kfeat
  chmod +x plain-kfeat
  KFEAT=$PWD/plain-kfeat
}

teardown() { chmod -R u+rwX "$BATS_TEST_TMPDIR"; }

@test "an assembler that refuses debugging information is a fault, with both engines" {
  user_pack 'N.arity = "puts"'
  # shellcheck disable=SC2016  # the stand-in expands it
  assembler 'if grep -qs debug_info "${*: -1}"; then echo "${*: -1}:4: Error: file number less than one" >&2; exit 1; fi'
  for engine in fast kbuild; do
    kfeat 3 configure --probes pack.toml --engine "$engine"
    assert_has "$stderr" 'file number less than one'
  done
}

@test "an instruction that the assembler lacks is a no, until there is another assembler" {
  user_pack "AVX2.code = '__asm__(\"vpaddd %ymm0,%ymm1,%ymm2\");'"
  assembler 'set -- -march=generic64 "$@"'
  kfeat 0 configure --probes pack.toml
  assert_answers AVX2=no
  rm bin/as
  kfeat 0 configure --probes pack.toml
  assert_answers AVX2=yes
}

@test "a -Werror that a wrapper or a file hides decides nothing" {
  echo 'int old(void) __attribute__((deprecated));' >old.h
  user_pack 'cflags = "-I."' 'OLD = { function = "old", includes = "old.h" }'
  wrapper cc <<<'set -- -Werror "$@"'
  echo -Werror=deprecated-declarations >flags
  for way in CC="$PWD/cc" CFLAGS=@flags; do
    kfeat 3 configure --probes pack.toml "$way"
    assert_has "$stderr" 'is given -Werror' deprecated
  done
  user_pack 'GONE.code = "gone();"' 'THERE.function = "puts"'
  kfeat 0 configure --probes pack.toml CC="$PWD/cc"
  assert_answers GONE=no THERE=yes
}

@test "a file that a flag names is covered by the cache, at any depth" {
  user_pack 'N.value = "LEVEL"'
  echo @inner >outer
  echo -specs=level.specs >inner
  for level in 1 2; do
    printf '*cpp:\n+ -DLEVEL=%s\n' "$level" >level.specs
    kfeat 0 configure --probes pack.toml CFLAGS=@outer
    assert_answers "N=$level"
  done
}

@test "the cache sees where a link to an include folder leads, even one that was a duplicate" {
  mkdir one two
  echo '#define LEVEL 1' >one/level.h
  echo '#define LEVEL 2' >two/level.h
  user_pack 'cflags = "-Icurrent -isystem one"' 'N = { value = "LEVEL", includes = "level.h" }'
  ln -s one current
  kfeat 0 configure --probes pack.toml
  assert_answers N=1
  ln -sfn two current
  kfeat 0 configure --probes pack.toml
  assert_answers N=2
}

@test "a library that lacks a symbol of its own is a fault, and the probe's own symbol is a no" {
  echo 'int helper(void); int foo(void) { return helper(); }' | gcc -shared -fPIC -x c - -o libfoo.so
  user_pack 'libs = "-L. -lfoo"' 'link = true' 'FOO = { prelude = "int foo(void);", code = "foo();" }'
  kfeat 3 configure --probes pack.toml
  assert_has "$stderr" helper 'a library lacks'
  user_pack 'link = true' 'BAR = { prelude = "int bar(void); int unused(void) { return bar(); }", code = "" }' \
    'LOCAL.code = "int main = 0; return main;"' 'OWN = { prelude = "int main(void) { return 0; }", code = "" }'
  kfeat 0 configure --probes pack.toml CFLAGS=-ffunction-sections LDFLAGS=-Wl,--gc-sections
  assert_answers BAR=no LOCAL=yes OWN=yes
}

@test "the configuration is Kbuild's own, and must be whole and agree with the compiler's" {
  own_tree
  echo 'SMP.kconfig = "SMP"' >pack.toml
  : >tree/.config
  kfeat 0 configure --with-linux ./tree --probes pack.toml
  assert_answers SMP=yes
  sed -i '/CONFIG_SMP /d' tree/include/generated/autoconf.h
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" disagree CONFIG_SMP
  truncate -s -3 tree/include/config/auto.conf
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" 'auto.conf is empty, cut short'
}

@test "a Module.symvers that lacks the image, the modules or its end gives no no" {
  own_tree
  printf '%s\n' 'IMAGE.exported = "kfree"' 'MODULE.exported = "rdma_listen"' >pack.toml
  grep -vP '\tvmlinux\t' "$KOLD/Module.symvers" >tree/Module.symvers
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" 'lists no symbol of vmlinux'
  grep -P '\tvmlinux\t' "$KOLD/Module.symvers" >tree/Module.symvers
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" 'lists no symbol of any module'
  head -c -6 "$KOLD/Module.symvers" >tree/Module.symvers
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" 'Module.symvers is cut short'
}

@test "an option that explains a missing export or Module.symvers is named" {
  own_tree "$KNEW"
  echo 'GONE.exported = "no_such_symbol"' >pack.toml
  set_option TRIM_UNUSED_KSYMS y
  kfeat 0 configure --with-linux ./tree --probes pack.toml
  assert_has "$(reason GONE)" CONFIG_TRIM_UNUSED_KSYMS
  set_option MODULES n
  rm tree/Module.symvers
  kfeat 3 configure --with-linux ./tree --probes pack.toml
  assert_has "$stderr" CONFIG_MODULES=n
}

@test "what may not be read is never taken to be absent" {
  without_privileges
  own_tree
  export KFEAT_ROOT=$PWD/root
  make_ofed "root/usr/src/ofa_kernel/x86_64/$ROLD" "$KOLD"
  mkdir -p packs include/sub
  echo 'H.header = "sub/a.h"' >packs/pack.toml
  local place
  for place in root/usr/src/ofa_kernel{,/x86_64/"$ROLD"{,/configure.mk.kernel}} tree/include/generated include/sub; do
    chmod a-rx "$place"
    kfeat 3 configure --with-linux ./tree --probes ./packs KCFLAGS="-I$PWD/include"
    assert_has "$stderr" "$place" 'Permission denied'
    chmod a+rx "$place"
  done
  chmod a-rx packs
  kfeat 2 list --probes ./packs
  assert_has "$stderr" 'Permission denied'
  user_pack 'N.value = 1'
  mkdir -m 555 home
  kfeat 0 configure --probes pack.toml --cache-dir home/cache
  assert_has "$stderr" 'cannot be written (Permission denied)'
}

@test "--suggest does not swallow a compiler that dies on a suggested probe" {
  mkdir driver
  printf '#include <linux/string.h>\nvoid f(char *p);\nvoid f(char *p) { strlcpy(p, "x", 2); }\n' >driver/d.c
  echo 'K.kconfig = "SMP"' >pack.toml
  # shellcheck disable=SC2016  # the wrapper expands it
  wrapper cc <<<'for source; do :; done; if grep -qs "is_a_function.*strlcpy" -- "$source"; then kill -KILL $$; fi'
  kfeat 3 diff "$KOLD" "$KNEW" CC="$PWD/cc" --without-o2ib --probes pack.toml --source driver --suggest
  assert_has "$stderr" killed
}

@test "a stray variable is quoted with its origin, and the long command comes after the fix" {
  own_tree
  rm tree/.kernelvariables
  touch tree/.kernelvariables
  ARCH=amd64 kfeat 3 configure --with-linux ./tree KCFLAGS=-DX
  assert_has "$stderr" 'ARCH=amd64 comes from the environment' 'KCFLAGS=-DX comes from the command line'
  [[ $stderr == *fix:*command:* ]]
}

@test "a wait for the output folder's lock says so, ends, and can be interrupted" {
  user_pack 'N.value = 1'
  kfeat 0 configure --probes pack.toml -o out
  local lock
  exec {lock}<out
  flock "$lock"
  kfeat 3 configure --probes pack.toml -o out --timeout 3
  assert_has "$stderr" "waiting for another process's lock on out" 'raise --timeout'
  run -143 timeout --preserve-status -k 30 2 "$KFEAT" configure --probes pack.toml -o out
}

@test "values of names that the headers lack need no compile, however many there are" {
  user_pack "$(seq 500 | sed 's/.*/P&.value = "(gone_& + 1)"/')"
  kfeat 0 configure --probes pack.toml --no-cache --verbose
  assert_answers P1=no P500=no
  # The two canaries, and the includes alone.
  [ "$(grep -c ' -c -o .*/kfeat_probe.o ' <<<"$stderr")" -eq 3 ]
}
