#!/usr/bin/env bats
# A user's text stays text: each language's own reader gives it back, and runs none of it.
# matrix.bats has XML, Markdown and HTML.
# shellcheck disable=SC2016  # the texts are not to be expanded

load lib/common
load lib/tiny
load lib/packs

TEXTS=('$(shell touch ran) `touch ran` $(touch ran) ${HOME} $ENV{HOME} @X@ $$'
  "'single' \"double\" ; # \\# \\\\# % , = : ]] {{ 7 * 7 }} {% if"
  '*/ #error /* ??/' $'ends in a backslash \\' $'two\nlines\\\n#error' $'caf\xc3\xa9 \xe2\x80\xae \e[31m')

# render TEXT TEMPLATE: ./out, from a template in which `doc` is the text.
render() {
  printf '[A]\nkconfig = "SMP"\ndoc = %s\n' "$(jq -n --arg text "$1" '$text')" >pack.toml
  printf '{%% set doc = results.A.doc %%}\n%s\n' "$2" >out.j2
  configure 0 --probes pack.toml --template out.j2:out
  [ "$(jq -r .results.A.doc kfeat.json)" = "$1" ]
}

teardown() {
  [ ! -e ran ]
}

@test "in a C comment and a C string" {
  local text
  for text in "${TEXTS[@]}"; do
    render "$text" 'int puts(const char *); int main(void) { puts({{ doc | c_string }}); }'
    gcc -Wall -Werror -trigraphs -include kfeat_config.h -x c out -o print
    [ "$(./print)" = "$text" ]
    [ "$(gcc -E -P -trigraphs -dD -undef -nostdinc kfeat_config.h | grep -v '__STDC\|__GCC')" = \
      $'#define KFEAT_CONFIG_H \n#define A 1' ]
  done
}

@test "in the shell" {
  local text
  for text in "${TEXTS[@]}"; do
    render "$text" 'printf %s {{ doc | shell }}'
    [ "$(sh out)" = "$text" ]
  done
}

@test "in make, where a line end becomes a space" {
  local text
  for text in "${TEXTS[@]}"; do
    render "$text" $'TEXT := {{ doc | make }}\n$(info $(TEXT))\nall: ; @:'
    [ "$(make -f out)" = "${text//$'\n'/ }" ]
  done
}

@test "in CMake" {
  local text
  for text in "${TEXTS[@]}"; do
    render "$text" $'cmake_policy(VERSION 3.20)\nfile(WRITE seen {{ doc | cmake }})'
    cmake -P out
    [ "$(<seen)" = "$text" ]
  done
}

@test "a kernel's release stays text in every built-in output" {
  local release='6.1 $(touch ran) `touch ran` ${x}; # */ '"'"
  mkdir tree
  ln -s "$KOLD"/{.config,.kernelvariables,Makefile,Module.symvers,arch,scripts,tools} tree/
  cp -r "$KOLD/include" tree/
  echo "#define UTS_RELEASE \"$release\"" >tree/include/generated/utsrelease.h
  echo 'A.kconfig = "SMP"' >pack.toml
  kfeat 0 configure --with-linux ./tree --probes pack.toml
  [ "$(sh -c '. ./kfeat.sh; printf %s "$KFEAT_RELEASE"')" = "$release" ]
  [ "$(make -f kfeat.mk -f - all <<<'all: ; @: $(info $(KFEAT_RELEASE))')" = "$release" ]
  echo 'message("${KFEAT_RELEASE}")' | cat kfeat.cmake - >show.cmake
  [ "$(cmake -P show.cmake 2>&1)" = "$release" ]
  gcc -Wall -Werror -fsyntax-only -D__KERNEL__ -Itree/include kfeat_config.h
}
