# shellcheck shell=dash
# Offers each of the subjects to the guest's kernel, as a step of its name.

# Sets `newest` to the module that was loaded last. Starting a program is slow under emulation.
find_newest() { read -r newest _ </proc/modules; }

# try_subject FILE: loads the modules that it needs and then itself, and unloads them all.
try_subject() {
  local newest before needed status
  find_newest
  before=$newest
  for needed in owner middle rival; do
    needed=${1%.ko*}.needs/$needed.ko
    [ ! -f "$needed" ] || insmod "$needed"
  done
  case $1 in
    *.ko) insmod "$1" ;;
    *) load_packed "$1" ;;
  esac
  status=$?
  while find_newest; [ "$newest" != "$before" ]; do
    rmmod "$newest" || reboot -f
  done
  return $status
}

for module in /subjects/*.ko*; do
  file=${module##*/}
  step "${file%.ko*}" try_subject "$module"
done
