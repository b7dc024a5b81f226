#!/usr/bin/env bats
# Faults that strike and pass give the true answers or exit 3, in kfeat and in the exported script.
# shellcheck disable=SC2016,SC2154  # the wrappers expand their own text; bats sets stderr

load ../cli/lib/common
load ../cli/lib/export
load ../cli/lib/packs

@test "a test of a flag that is killed, or fails without a word, does not drop the flag" {
  echo 'A.kconfig = "MODULES"' >pack.toml
  export_packs ./pack.toml
  wrapper cc <<<"case \"\$*\" in *-fno-stack-clash-protection*/dev/null*) . $PWD/fault ;; esac"
  local fault
  for fault in 'kill -9 $$' 'exit 1' 'echo "gcc: fatal error: Killed signal terminated program cc1" >&2; exit 1'; do
    echo "$fault" >fault
    assert_same_failure 3 --with-linux "$K61" CC="$PWD/cc"
    assert_has "$stderr" 'test of a flag failed'
  done
  echo 'echo "gcc: error: unrecognized command-line option" >&2; exit 1' >fault
  assert_same_outputs --with-linux "$K61" CC="$PWD/cc"
}

@test "a Module.symvers that is cut at a line gives no no, in whichever order it lists the symbols" {
  mkdir tree
  ln -s "$K61"/{.config,.kernelvariables,Makefile,arch,include,scripts,tools} tree/
  echo 'GONE.exported = "no_such_symbol"' >pack.toml
  export_packs ./pack.toml
  sed '/net\/sunrpc/,$d' "$K61/Module.symvers" >tree/Module.symvers
  assert_same_failure 3 --with-linux ./tree
  assert_has "$stderr" 'is cut short: it lacks rpc_create of CONFIG_SUNRPC=m'
  sort "$K61/Module.symvers" | sed 12000q >tree/Module.symvers
  assert_same_failure 3 --with-linux ./tree
  assert_has "$stderr" 'is cut short'
  LC_ALL=C sort -k2 "$K61/Module.symvers" | head -n -100 >tree/Module.symvers
  assert_same_failure 3 --with-linux ./tree
  assert_has "$stderr" 'it lacks zlib_inflate'
}

# header_fails_for COUNT: ./cc finds an #error in demo.h, the first so many times that it compiles the probe.
header_fails_for() {
  mkdir -p include
  printf '%s\n' '#ifdef STRUCK' '#error being replaced' '#endif' 'int demo(void);' >include/demo.h
  echo "$1" >left
  wrapper cc <<END
for source; do :; done
read -r left <$PWD/left
if [ \$left -gt 0 ] && [ -f "\$source" ] && $(type -P grep) -q marked "\$source"; then
  echo \$((left - 1)) >$PWD/left
  set -- -DSTRUCK "\$@"
fi
END
}

@test "an error in a probe's includes is no answer about its snippet" {
  echo 'DEMO = { includes = "demo.h", code = "int marked = demo();", header-errors = "no" }' >pack.toml
  export_packs ./pack.toml
  local target=(--with-linux "$K61" CC="$PWD/cc" KCFLAGS="-I$PWD/include")
  header_fails_for 1
  kfeat 0 configure --probes ./pack.toml --no-cache "${target[@]}"
  assert_answers DEMO=yes
  header_fails_for 1
  script 0 "${target[@]}" -o ours
  diff kfeat_config.h ours/kfeat_config.h
  header_fails_for 100
  assert_same_failure 3 "${target[@]}"
  assert_has "$stderr" 'failed a moment ago' 'being replaced'
}
