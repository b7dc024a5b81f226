#!/usr/bin/env bats
# The real Kbuild gives the same answers, whoever calls kfeat and with whatever flags.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets stderr

load ../cli/lib/common
load ../cli/lib/packs

setup() {
  common_setup
  cat >pack.toml <<'EOF'
[PRESENT]
arity = "schedule"
[ABSENT]
type = "struct module"
member = "no_such_member"
[DROPS_CONST]
code = "const char *c = 0; char *p = c; return *p;"
[ONLY_WARNS]
code = "int unused;"
EOF
  PROBE="$KFEAT configure -q --with-linux $K61 --probes $PWD/pack.toml -o $PWD"
}

assert_usual() { assert_answers PRESENT=0 ABSENT=no DROPS_CONST=no ONLY_WARNS=yes; }

@test "a recipe under DKMS's variables probes the kernel that it names" {
  printf 'all:\n\t%s --no-cache\n' "$PROBE" >Makefile
  make -s KERNELRELEASE="$R612" M="$PWD" KBUILD_EXTMOD="$PWD" KBUILD_SRC=/nowhere V=1 obj-m=other.o
  assert_usual
  [ "$(jq -r .target.release kfeat.json)" = "$R61" ]
}

@test "a Kbuild file of another kernel's build can call kfeat" {
  printf 'obj-m := m.o\n$(obj)/m.o: $(obj)/kfeat.json\n$(obj)/kfeat.json:\n\t%s --no-cache\n' "$PROBE" >Kbuild
  touch m.c
  make -s -C "$K612" M="$PWD" m.o
  assert_usual
}

@test "a user who is not root probes a read-only tree, even with -gsplit-dwarf" {
  local home
  home=$(mktemp -d)
  cp "$KFEAT" pack.toml "$home"
  chmod 777 "$home"
  local as_user=()
  [ "$(id -u)" -ne 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  (cd "$home" && "${as_user[@]}" env -i PATH=/usr/bin:/bin HOME="$home" \
    ./kfeat configure -q --with-linux "$K61" --probes ./pack.toml KCFLAGS="-gsplit-dwarf")
  cp "$home/kfeat.json" .
  rm -rf "$home"
  assert_usual
}

@test "flags that change how diagnostics look, or when the compiler stops, change nothing" {
  kfeat 0 configure --with-linux "$K61" --probes ./pack.toml CC="ccache gcc-12" \
    KCFLAGS="-w -Werror -Wfatal-errors -fmax-errors=1 -fdiagnostics-format=json -fdiagnostics-color=always \
-fmessage-length=20 -fno-show-column -fno-diagnostics-show-option -Wno-discarded-qualifiers -flto"
  assert_usual
}

@test "a stray ARCH is named as the cause" {
  mkdir tree
  ln -s "$K61"/{.config,Makefile,Module.symvers,arch,include,scripts,tools} tree/
  touch tree/.kernelvariables
  ARCH=amd64 kfeat 3 configure --with-linux ./tree --probes ./pack.toml
  assert_has "$stderr" arch/amd64 "ARCH, on the command line or in the environment"
}

@test "the compiler gets no locale but C, even where Kbuild unsets LC_ALL" {
  # shellcheck disable=SC2016  # the wrapper expands it
  wrapper cc <<<'[ "${LC_ALL:-${LC_MESSAGES:-$LANG}}" = C ] || { echo "Fehler: kein Englisch" >&2; exit 1; }'
  echo 'GONE.code = "kfree(NULL, 1);"' >pack.toml
  LANG=de_DE.UTF-8 LC_MESSAGES=de_DE.UTF-8 configure 0 --probes pack.toml --engine kbuild CC="$PWD/cc"
  assert_answers GONE=no
}
