#!/usr/bin/env bats
# Input as people write it gives what the clean form gives, and input past a limit is refused.
# shellcheck disable=SC2154,SC2088  # bats sets output and stderr; kfeat is to expand the tildes

load lib/common
load lib/tiny
load lib/packs
load lib/ofed
load lib/matrix

# as_on_windows FILE...
as_on_windows() {
  sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$@"
}

@test "a pack in every loose form gives the same outputs as the clean one" {
  mkdir clean loose
  cat >clean/pack.toml <<'END'
includes = ["linux/list.h"]
HEADER.header = "rdma/ib_cm.h"
OPTION.kconfig = "CONFIG_INFINIBAND"
FUNCTION = { function = "list_add", args = 2, requires = ["OPTION"] }
ARITY = { arity = "kfree", includes = ["linux/slab.h"] }
SYMBOL.exported = "kfree"
TYPE.type = "struct list_head"
BOTH.all = ["!TYPE"]
[LINES]
prelude = """
#define TWO \\
  2
"""
code = "BUILD_BUG_ON(TWO != 2);"
END
  sed -E 's/"([a-z]+\/[a-z_]+\.h)"/"<\1>"/; s/\["([^"]*)"\]/"\1"/; s/"(kfree|list_add)"/"\1()"/
    s/CONFIG_//; s/struct /  struct  /' clean/pack.toml >loose/pack.toml
  printf '#include <linux/list.h>\n#define LIST \\\n LIST_HEAD\nLIST(a);\n' | tee clean/WHOLE.c >loose/WHOLE.c
  as_on_windows loose/*
  assert_has "$(<loose/pack.toml)" 'includes = "<linux/slab.h>"' '"kfree()"' '"INFINIBAND"'
  configure 0 --probes ./clean
  assert_answers HEADER=yes FUNCTION=yes ARITY=1 SYMBOL=yes BOTH=no LINES=yes WHOLE=yes
  configure 0 --probes ./loose -o other
  cmp kfeat.json other/kfeat.json
  cmp kfeat_config.h other/kfeat_config.h
}

@test "a tilde, a trailing slash and an OFED's include folder name the same paths everywhere" {
  export HOME=$PWD/home
  mkdir -p home/pack
  ln -s "$KOLD" home/linux
  make_ofed home/ofed "$KOLD"
  echo 'LEVEL.value = "HAVE_OFED_FEATURE"' >home/pack/pack.toml
  echo '{{ results.LEVEL.value }}' >home/level.j2
  kfeat 0 configure --with-linux "$KOLD" --with-o2ib home/ofed --probes home/pack -o clean \
    --template home/level.j2:level --cache-dir home/cache
  [ "$(<clean/level)" = 1 ]

  as_on_windows home/level.j2
  kfeat 0 configure --with-linux='~/linux/' --with-linux-obj='~/linux//' --with-o2ib='~/ofed/include/' \
    --probes='~/pack/' --output='~/flags/' --template='~/level.j2:level' --cache-dir='~/cache/'
  diff -r clean home/flags

  printf '%s\n' 'with-linux = "~/linux/"' 'with-o2ib = "~/ofed/include"' 'probes = "~/pack/"' \
    'output = "~/project/"' 'template = "~/level.j2:level"' 'cache-dir = "~/cache/"' >kfeat.toml
  as_on_windows kfeat.toml
  kfeat 0 configure
  diff -r clean home/project
  rm kfeat.toml

  printf '%s\n' '[[target]]' 'name = "t"' 'linux = "~/linux/"' 'o2ib = "~/ofed/include/"' \
    'probes = "~/pack/"' >home/matrix.toml
  as_on_windows home/matrix.toml
  kfeat 0 matrix '~/matrix.toml' -o '~/matrix/' --cache-dir '~/cache/'
  cmp clean/kfeat_config.h home/matrix/cells/*/kfeat_config.h
  [ ! -e '~' ]
}

# refused MESSAGE ARGS...: exit 2, before any program is started.
refused() {
  run -2 --separate-stderr traced execve "${@:2}"
  assert_has "$stderr" "$1"
  [ "$(grep -c ' execve(' trace)" -eq 1 ]
}

@test "a file past the size limit is refused unread" {
  small_pack
  truncate -s 1T huge.{toml,c,j2,json}
  refused 'limit of 8 MiB' configure --probes huge.toml
  refused 'limit of 8 MiB' configure --probes huge.c
  refused 'limit of 8 MiB' configure --probes small.toml --template huge.j2:out
  refused 'limit of 8 MiB' matrix huge.toml
  refused 'limit of 64 MiB' diff huge.json huge.json
  mv huge.toml kfeat.toml
  refused 'limit of 8 MiB' configure
}

@test "20,000 probes and a chain of 1,000 are taken, and one more of either is refused" {
  seq -f 'P%.0f.kconfig = "SMP"' 20000 >many.toml
  configure 0 --probes many.toml
  assert_has "$output" '20000 yes'
  echo 'LAST.kconfig = "SMP"' >>many.toml
  refused 'many.toml:20001: more probes than the limit of 20000' configure --probes many.toml

  seq 999 | awk '{ printf "P%d.all = \"!P%d\"\n", $1, $1 + 1 }' >chain.toml
  echo 'P1000.kconfig = "SMP"' >>chain.toml
  configure 0 --probes chain.toml
  assert_answers P1=no P2=yes
  sed -i '1i P0.all = "P1"' chain.toml
  refused 'limit of 1000' configure --probes chain.toml
}

@test "deep nesting is refused, however it is written" {
  local deep
  for deep in "A.all = $(printf '[%.0s' {1..17})$(printf ']%.0s' {1..17})" \
    "A.all = $(printf '[%.0s' {1..50000})" "A = $(printf '{a=%.0s' {1..50000})" \
    "$(printf 'a.%.0s' {1..50000})a = 1" "[$(printf 'a.%.0s' {1..1900})a]"; do
    echo "$deep" >deep.toml
    refused deep.toml:1: configure --probes deep.toml
    assert_has "$stderr" nested
  done
  printf '[%.0s' {1..50000} >deep.json
  refused 'limit of 32' diff deep.json deep.json
}
