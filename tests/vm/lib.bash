# Runs a script under a real kernel, in QEMU: software emulation, no network device. A VM is a folder.
# It holds kernel, a link to the image; initramfs/; and after the run, console.log and out/.
# Load ../cli/lib/common and ../cli/lib/packages first.

PATH=$PATH:/usr/sbin:/sbin

# vm_create_bare VM IMAGE x86_64|arm64: a guest that has only busybox.
vm_create_bare() {
  local vm=$1 package
  mkdir -p "$vm"/initramfs/{bin,dev,modules,out,proc,sys}
  touch "$vm/initramfs/modules/order"
  ln -s "$2" "$vm/kernel"
  echo "$3" >"$vm/arch"
  if [ "$3" = arm64 ]; then
    package=$(debian_package busybox-static arm64)
    dpkg-deb --fsys-tarfile "$package" | tar -x -C "$vm/initramfs" ./bin/busybox
  else
    vm_add_program "$vm" busybox
  fi
}

# vm_create VM RELEASE PATTERN...: unpacks one of Debian's kernels, and the modules whose paths under
# kernel/ begin with a pattern. VM/image is then a modules root.
vm_create() {
  local vm=$1 release=$2 package
  shift 2
  package=$(debian_package "linux-image-$release")
  mkdir -p "$vm/image"
  dpkg-deb --fsys-tarfile "$package" |
    tar -x -C "$vm/image" --transform 's,^\./usr/,./,' --wildcards --no-anchored \
      'vmlinuz-*' 'modules.builtin*' modules.order "${@/#/kernel/}"
  depmod -b "$vm/image" "$release"
  echo "$release" >"$vm/release"
  vm_create_bare "$vm" "image/boot/vmlinuz-$release" x86_64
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

# vm_run VM SCRIPT...: boots, runs the scripts and stops, within VM_SECONDS if that is set. The
# guest's /out becomes VM/out.
vm_run() {
  local vm=$1 ports='console=ttyS0 results=ttyS1'
  local machine=(qemu-system-x86_64 -serial chardev:console -serial chardev:results)
  if [ "$(<"$vm/arch")" = arm64 ]; then
    # This board has one serial port of its own, so the second is a PCI card.
    machine=(qemu-system-aarch64 -machine virt -cpu cortex-a57 -serial chardev:console
      -device 'pci-serial,chardev=results')
    ports='console=ttyAMA0 results=ttyS0'
  fi
  install -m 755 "$ROOT/tests/vm/init.sh" "$vm/initramfs/init"
  cat "${@:2}" >"$vm/initramfs/script"
  (cd "$vm/initramfs" && find . | cpio --quiet --create --format newc --owner 0:0) >"$vm/initramfs.cpio"
  timeout --foreground "${VM_SECONDS:-150}" "${machine[@]}" -accel tcg -m 512 -nodefaults -nic none -display none \
    -no-reboot -kernel "$vm/kernel" -initrd "$vm/initramfs.cpio" \
    -append "$ports quiet panic=-1 oops=panic mitigations=off cryptomgr.notests" \
    -chardev "file,id=console,path=$vm/console.log" \
    -chardev "file,id=results,path=$vm/out.base64" </dev/null &&
    base64 --decode --ignore-garbage "$vm/out.base64" | tar -xz --touch -C "$vm" && return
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
