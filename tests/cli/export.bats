#!/usr/bin/env bats
# kfeat export, and the script's command line, outputs and handing over.
# shellcheck disable=SC2016,SC2154  # the text is meant to stay unexpanded; bats sets output and stderr

load lib/common
load lib/tiny
load lib/export
load lib/packs

# Its probes need no compile.
cheap_pack() {
  printf '%s\n' 'SMP.kconfig = "SMP"' 'GONE.exported = "no_such_symbol"' "$@" >pack.toml
  export_packs ./pack.toml
}

@test "the script is the same for the same packs wherever they lie, and --check says when it is not" {
  mkdir 'one two'
  cp -r "$CASES"/traps{,.toml} 'one two'
  local packs=(--probes o2ib --probes net --probes lustre --probes provider)
  kfeat 1 export "${packs[@]}" --probes "$CASES/traps.toml" -o 'out put' --check
  assert_has "$stderr" 'kfeat-configure is missing'
  [ ! -e 'out put' ]
  kfeat 0 export "${packs[@]}" --probes "$CASES/traps.toml" -o 'out put'
  [ -x 'out put/kfeat-configure' ]
  run -1 env LC_ALL=C grep -P '[^\t -~]' 'out put/kfeat-configure'
  kfeat 0 export "${packs[@]}" --probes 'one two/traps.toml' -o 'out put' --check
  echo '/* changed */' >>'one two/traps/local.h'
  kfeat 1 export "${packs[@]}" --probes 'one two/traps.toml' -o 'out put' --check
  assert_has "$stderr" 'out of date'
  kfeat 2 export
  assert_has "$stderr" '-o DIR'
}

@test "each probe that the script could not ask exactly is refused by name" {
  touch here.h
  printf '/* \0 */\n' >nul.h
  cat >pack.toml <<END
FINE.kconfig = "SMP"
LIBRARY = { space = "user", function = "puts" }
DRIVER.modalias = "pci:v000015B3d00001017sv*"
COMPUTED = { prelude = "#include NAME", code = "" }
ABSOLUTE = { prelude = '#include "$PWD/here.h"', code = "" }
NUL = { prelude = '#include "nul.h"', code = "" }
END
  kfeat 2 export --probes pack.toml -o out
  assert_has "$stderr" '5 probes' 'pack.toml:2: LIBRARY' 'pack.toml:3: DRIVER' 'pack.toml:4: COMPUTED' ABSOLUTE NUL
  assert_lacks "$stderr" FINE
  [ ! -e out ]
}

@test "users' text stays text, under busybox and in an installed kfeat's hands" {
  mkdir -p 'my packs/in side'
  printf '/* \xe9 \x81\x88 */\n#define UP 1\n' >'my packs/up.h'
  printf '#include "../up.h"\nint up = UP;\n' >"my packs/in side/it's \$(touch ran).c"
  cat >'my packs/pack.toml' <<'END'
[QUOTES]
doc = "it's \"q\" $(touch ran) `touch ran` */ /* ??/ \\n %s {{ 1 }} {% x %} @{macro} & \u00a0 \u202e é\u007f\nEND.\n\\"
kconfig = "NO_SUCH_OPTION"
fallback = """
#define A(x) \\
\t"$HOME \\c \\0101 %d @{release} & ü" /* it's
END.
*/"""
[FILE]
source = "in side/it's $(touch ran).c"
define = "#define B '\\\\' /* `touch ran` */"
[CODE]
code = '''
/* '; touch ran; ' \c
END.
*/ _Static_assert(sizeof("\\n\n%s é$x") == sizeof(TEXT) + 6, "");'''
cflags = ["-DTEXT=\"a ';\""]
END
  export_packs './my packs/pack.toml'
  SCRIPT_SHELL=busybox assert_same_outputs --with-linux "$KOLD" --prefix P_
  assert_answers QUOTES=no FILE=yes CODE=yes
  rm -r 'my packs'
  echo 'prefix = "FROM_THE_PROJECT_FILE_"' >kfeat.toml
  KFEAT=$KFEAT sh kfeat-configure --with-linux "$KOLD" --prefix P_ -o 'handed over'
  diff kfeat.json 'handed over/kfeat.json'
  [ -z "$(find . -name ran)" ]
}

@test "a header is found by an absolute path, and by a name that is not ASCII" {
  echo 'int f(int);' | tee ok.h >é.h
  cat >pack.toml <<END
cflags = "-I$PWD"
ABSOLUTE = { function = "f", includes = ["$PWD/ok.h"] }
IN_PRELUDE = { prelude = "#include <$PWD/ok.h>", code = "f(1);" }
NOT_AT_THE_ROOT.header = "/linux/module.h"
ACCENT = { function = "f", includes = ["é.h"] }
END
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$KOLD"
  assert_answers ABSOLUTE=yes IN_PRELUDE=yes NOT_AT_THE_ROOT=no ACCENT=yes
}

@test "in the script, a neighbour neither hides a warning nor causes one" {
  echo 'static int helper(void) { return 1; }' >function.h
  printf '%s\n' 'static int slot __attribute__((unused)) = 5;' 'extern int table[2];' >table.h
  cat >pack.toml <<END
cflags = ["-I$PWD", "-Wall", "-O2"]
werror = true
header-errors = "no"
CALLS = { code = "(void)helper();", includes = "function.h" }
CALLS_TOO = { code = "helper();", includes = "function.h" }
CALLS_NOT = { code = ";", includes = "function.h" }
READS = { code = "table[0] = table[slot];", includes = "table.h" }
WRITES = { code = "slot = 0;", includes = "table.h" }
UNUSED = { code = "int unused;", includes = "table.h" }
END
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$KOLD"
  assert_answers CALLS=yes CALLS_TOO=yes CALLS_NOT=no READS=no WRITES=yes UNUSED=no
}

@test "the script hands over only to a kfeat that is recent enough, and not under KFEAT=no" {
  cheap_pack
  mkdir bin
  ln -s "$KFEAT" bin/kfeat
  PATH=$PWD/bin:$PATH env -u KFEAT sh kfeat-configure --with-linux "$ROLD" -o handed
  [ -e handed/kfeat.json ]
  PATH=$PWD/bin:$PATH KFEAT=no sh kfeat-configure --with-linux "$ROLD" -o own
  rm bin/kfeat
  printf '%s\n' '#!/bin/sh' 'echo kfeat 0.0.9' >bin/kfeat
  chmod +x bin/kfeat
  MORE_PATH=$PWD/bin script 0 --with-linux "$ROLD" -o older
  # This one has the version, and refuses the packs.
  printf '%s\n' '#!/bin/sh' '[ "$1" = --version ] && echo kfeat 99.0.0' >bin/kfeat
  MORE_PATH=$PWD/bin script 0 --with-linux "$ROLD" -o lacking
  for folder in own older lacking; do
    [ ! -e "$folder/kfeat.json" ]
    diff {handed,"$folder"}/kfeat_config.h
  done
}

@test "outputs are replaced only if they change, whatever DKMS and an outer make put in the environment" {
  cheap_pack
  mkdir 'tmp, here' tmp
  TMPDIR="$PWD/tmp, here" script 0 --with-linux="$KOLD" -o 'out put' -j2
  assert_has "$output" 'checking SMP .... yes' 'wrote kfeat_config.h, kfeat.mk, kfeat.cmake, kfeat.sh in out put'
  local before
  before=$(snapshot 'out put')
  TMPDIR=$PWD/tmp MAKEFLAGS="n -j2 -- KERNELRELEASE=1.0" KERNELRELEASE=1.0 M=/nowhere CC=false \
    sub_make_done=1 KBUILD_CFLAGS=-broken LC_MESSAGES=de_DE.UTF-8 script 0 --with-linux "$KOLD" -o 'out put'
  assert_has "$output" 'up to date'
  [ "$(snapshot 'out put')" = "$before" ]
  [ -z "$(ls -A tmp)" ]
}

@test "a required no is exit 1, and bad usage is exit 2" {
  cheap_pack 'NEEDED = { all = "GONE", required = true }'
  assert_same_failure 1 --with-linux "$KOLD"
  assert_has "$stderr" 'NEEDED is required, but GONE is no'
  local words
  for words in --with-linus=x '--prefix 1-' '-j 0' --jobs stray M=x '--with-linux ./absent' '--with-linux 0.1' \
    '--with-linux .' '--without-o2ib --with-o2ib=yes' "--with-linux $KOLD --with-o2ib kernal"; do
    # shellcheck disable=SC2086  # several words
    assert_same_failure 2 $words
  done
  cheap_pack 'CASE.header = "linux/List.h"'
  assert_same_failure 2 --with-linux "$KOLD"
  assert_has "$stderr" 'did you mean <linux/list.h>'
}
