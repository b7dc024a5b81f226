#!/usr/bin/env bats
# The cache watches what the real Kbuild reads.

load ../cli/lib/common

configure() { kfeat 0 configure --probes ./pack.toml --cache-dir cache "$@"; }

@test "an edited Makefile, a variable that it reads, and Module.symvers are all seen" {
  mkdir tree
  ln -s "$K61"/{.config,.kernelvariables,arch,include,scripts,tools} tree/
  cp "$K61"/{Makefile,Module.symvers} tree/
  printf '[LEVEL_IS]\nvalue = "LEVEL"\n[LINKS]\nexported = "get_task_mm"\n' >pack.toml
  configure --with-linux ./tree
  assert_answers LEVEL_IS=no LINKS=yes
  # shellcheck disable=SC2016  # make expands it
  echo 'KBUILD_CFLAGS += -DLEVEL=7$(MORE_DIGITS)' >>tree/Makefile
  sed -i '/\tget_task_mm\t/d' tree/Module.symvers
  configure --with-linux ./tree
  assert_answers LEVEL_IS=7 LINKS=no
  MORE_DIGITS=1 configure --with-linux ./tree
  assert_answers LEVEL_IS=71
}
