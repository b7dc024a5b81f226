# Runs a script under one of Debian's kernels, in QEMU: software emulation, no network device.
# A VM is a folder. It holds image/, the part of the kernel's package that was unpacked; initramfs/;
# and after the run, console.log and out/. Load ../cli/lib/common and ../cli/lib/packages first.

PATH=$PATH:/usr/sbin:/sbin

# vm_create VM RELEASE PATTERN...: unpacks the kernel, and the modules whose paths under kernel/
# begin with a pattern. VM/image is then a modules root.
vm_create() {
  local vm=$1 release=$2 package
  shift 2
  package=$(debian_package "linux-image-$release")
  mkdir -p "$vm/image" "$vm"/initramfs/{bin,dev,modules,out,proc,sys}
  dpkg-deb --fsys-tarfile "$package" |
    tar -x -C "$vm/image" --transform 's,^\./usr/,./,' --wildcards --no-anchored \
      'vmlinuz-*' 'modules.builtin*' modules.order "${@/#/kernel/}"
  depmod -b "$vm/image" "$release"
  echo "$release" >"$vm/release"
  vm_add_program "$vm" busybox
}

# vm_add_program VM NAME: a program of this machine, with its libraries.
vm_add_program() {
  local program library
  program=$(command -v "$2")
  cp "$program" "$1/initramfs/bin"
  for library in $(ldd "$program" 2>/dev/null | grep -o '/\S*'); do
    cp --parents "$library" "$1/initramfs"
  done
}

# vm_add_modules VM NAME...: the guest loads these, and what they need, before its script runs.
vm_add_modules() {
  local vm=$1 plan file name
  shift
  plan=$(modprobe --config /dev/null --dirname "$vm/image" --set-version "$(<"$vm/release")" \
    --show-depends --all "$@")
  while read -r file; do
    name=$(basename "$file" .xz)
    xz --decompress --force --stdout "$file" >"$vm/initramfs/modules/$name"
    echo "$name" >>"$vm/initramfs/modules/order"
  done < <(awk '$1 == "insmod" && !seen[$2]++ { print $2 }' <<<"$plan")
}

# vm_run VM SCRIPT: boots, runs the script and powers off. The guest's /out becomes VM/out.
vm_run() {
  local vm=$1
  install -m 755 "$ROOT/tests/vm/init.sh" "$vm/initramfs/init"
  cp "$2" "$vm/initramfs/script"
  (cd "$vm/initramfs" && find . | cpio --quiet --create --format newc --owner 0:0) >"$vm/initramfs.cpio"
  timeout --foreground 150 qemu-system-x86_64 -accel tcg -m 512 -nodefaults -nic none -display none \
    -no-reboot -kernel "$vm/image/boot/vmlinuz-$(<"$vm/release")" -initrd "$vm/initramfs.cpio" \
    -append 'console=ttyS0 quiet panic=-1 oops=panic mitigations=off cryptomgr.notests' \
    -serial "file:$vm/console.log" -serial "file:$vm/out.base64" </dev/null &&
    base64 --decode --ignore-garbage "$vm/out.base64" | tar -xz -C "$vm" && return
  printf 'the guest did not finish:\n%s\n' "$(<"$vm/console.log")" >&2
  return 1
}

# assert_step VM NAME succeeded|failed [PART...]: the guest's step ended so, and each part is in
# what it printed or in what the kernel logged meanwhile.
assert_step() {
  local step=$1/out/$2 expected=$3 text
  shift 3
  text=$(cat "$step.output" "$step.log")
  [ "$(<"$step.result")" = "$expected" ] ||
    { printf '%s has not %s:\n%s\n' "$step" "$expected" "$text" >&2; return 1; }
  assert_has "$text" "$@"
}
