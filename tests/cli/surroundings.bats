#!/usr/bin/env bats
# Whoever calls kfeat, and from wherever, the answers are the same.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets stderr

load lib/common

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

# A compiler that records, for each probe, how many are being compiled at that moment.
counting_compiler() {
  mkdir running
  cat >counting <<EOF
#!/bin/sh
case "\$*" in *" -MF "*) ;; *) exec gcc-12 "\$@" ;; esac
touch $PWD/running/\$\$
sleep 0.2
ls $PWD/running | wc -l >>$PWD/counts
gcc-12 "\$@"
status=\$?
rm $PWD/running/\$\$
exit \$status
EOF
  chmod +x counting
}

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

@test "kfeat keeps within make's jobserver, and gives its tokens back" {
  counting_compiler
  printf 'all:\n\t+%s -j 8 CC=%s\n' "$PROBE" "$PWD/counting" >Makefile
  run make -s -j 2
  [ "$status" -eq 0 ]
  assert_lacks "$output" INTERNAL
  assert_usual
  [ "$(sort -n counts | tail -n 1)" -le 2 ]
}

@test "a recipe from which make hides its jobserver runs one compiler at a time" {
  counting_compiler
  printf 'all:\n\t%s CC=%s\n' "$PROBE" "$PWD/counting" >Makefile
  make -s -j 4
  [ "$(sort -n counts | tail -n 1)" -eq 1 ]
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

@test "a locale, CC in the environment, and spaces in TMPDIR and the output folder change nothing" {
  mkdir "a b"
  TMPDIR="$PWD/a b" LANGUAGE=de LC_ALL=de_DE.UTF-8 CC=false GCC_COLORS='error=01;31' \
    kfeat 0 configure --with-linux "$K61" --probes ./pack.toml --no-cache -o "a b/out"
  cp "a b/out/kfeat.json" .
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
