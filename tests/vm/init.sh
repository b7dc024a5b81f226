#!/bin/busybox sh
# shellcheck shell=dash
# The guest's only process: loads the modules, runs /script, and sends /out down the serial port that
# results= names on the kernel's command line. A reboot ends QEMU, even if the kernel lacks ACPI.

/bin/busybox --install -s /bin
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys

# step NAME COMMAND...: records how it ended, its output, and the kernel's log since the last step.
step() {
  local name=/out/$1
  shift
  if "$@" >"$name.output" 2>&1; then echo succeeded; else echo failed; fi >"$name.result"
  dmesg -r -c >"$name.log"
}

while read -r module; do
  insmod "/modules/$module" || reboot -f
done </modules/order
dmesg -c >/dev/null

# shellcheck source=/dev/null
. /script

tar -cz out | base64 >"/dev/${results:?}"
reboot -f
