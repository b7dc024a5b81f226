# Shared by the scripts: installing what is missing, and building.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 2
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "there is no sudo; run this as root, and then try again: $*"
  fi
}

package_manager() {
  if have apt-get; then
    echo apt
  elif have dnf; then
    echo dnf
  fi
}

# packages_of GROUP...: their packages in scripts/packages.txt, as this machine names them.
packages_of() {
  local manager flavour=generic group apt dnf
  manager=$(package_manager)
  if [ "$manager" = apt ] && ! grep -qsi '^ID.*=.*ubuntu' /etc/os-release; then
    flavour=$(dpkg --print-architecture)
  fi
  while read -r group apt dnf; do
    [[ -n $group && " $* " == *" $group "* ]] || continue
    if [ "$manager" != dnf ]; then
      echo "${apt//@FLAVOUR@/$flavour}"
    elif [ "$dnf" != - ]; then
      echo "$dnf"
    fi
  done <"$ROOT/scripts/packages.txt"
}

is_installed() {
  case $(package_manager) in
    apt) [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]] ;;
    dnf) rpm -q --whatprovides "$1" >/dev/null ;;
  esac
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# The package lists may be absent, or may name versions that the mirror has since dropped.
apt_install() {
  local install=(install -y --no-install-recommends "$@")
  if apt-get --simulate "${install[@]}" >/dev/null 2>&1 && apt_get "${install[@]}"; then
    return
  fi
  apt_get update || say "apt-get update failed; trying with the lists at hand"
  apt_get "${install[@]}"
}

# The IDs of dnf's repositories, enabled or not, that match this extended regular expression.
dnf_repositories() {
  as_root dnf -q repolist --all | awk '{ print $1 }' | grep -Ex "$1"
}

# RHEL and its rebuilds keep most libraries' headers in CRB, which they ship disabled, and leave
# other libraries to EPEL. Those are added only if the enabled repositories will not do.
dnf_install() {
  local release repositories
  release=$(rpm --eval '%{?rhel}')
  if [ "$release" = 8 ] && [[ " $* " == *" gcc-c++ "* || " $* " == *" fmt-devel "* ]]; then
    die "RHEL 8's gcc, fmt and nlohmann-json are too old to build kfeat; use scripts/el8-tarball"
  fi
  as_root dnf install -y "$@" && return
  [ -n "$release" ] || return
  say "trying again with CRB and EPEL"
  if ! dnf_repositories epel >/dev/null && ! as_root dnf install -y epel-release; then
    say "there is no package epel-release; on RHEL itself, add EPEL as its own pages say"
  fi
  mapfile -t repositories < <(dnf_repositories 'epel|crb|powertools|codeready-builder-for-rhel-[0-9]+-[^-]+-rpms')
  as_root dnf install -y "${repositories[@]/#/--enablerepo=}" "$@" && return
  say "if a library is in no repository, use scripts/el8-tarball, whose kfeat runs here too"
  return 1
}

# install_missing PACKAGE...: needs neither root nor the network when nothing is missing.
# With KFEAT_NO_INSTALL set, it lists what is missing and stops.
install_missing() {
  local package missing=()
  if [ -z "$(package_manager)" ]; then
    say "there is no apt or dnf; going on as if the equivalents of these were installed: $*"
    return
  fi
  for package; do
    [[ " ${missing[*]} " == *" $package "* ]] || is_installed "$package" || missing+=("$package")
  done
  [ "${#missing[@]}" -gt 0 ] || return 0
  [ -z "${KFEAT_NO_INSTALL:-}" ] || die "KFEAT_NO_INSTALL is set, and these are missing: ${missing[*]}"
  say "installing ${missing[*]}"
  if [ "$(package_manager)" = apt ]; then
    apt_install "${missing[@]}"
  else
    dnf_install "${missing[@]}"
  fi >&2 || die "could not install ${missing[*]}"
}

# install_groups GROUP...
install_groups() {
  local packages
  mapfile -t packages < <(packages_of "$@")
  install_missing "${packages[@]}"
}

# install_conda_tools NAME=VERSION...: puts each in build/tools/NAME-VERSION. These are releases that
# the distribution does not have.
install_conda_tools() {
  local tool folder
  for tool; do
    folder=$ROOT/build/tools/${tool/=/-}
    [ ! -x "$folder/bin/${tool%=*}" ] || continue
    [ -z "${KFEAT_NO_INSTALL:-}" ] || die "KFEAT_NO_INSTALL is set, and $tool is missing"
    have micromamba || die "$tool comes from conda-forge; install micromamba, and then try again"
    say "installing $tool"
    micromamba create -q -y -p "$folder" -c conda-forge "$tool" >&2 || die "could not install $tool"
  done
}

# configure_build [CMAKE_OPTION...]
configure_build() {
  cmake -S "$ROOT" -B "$ROOT/build" --log-level=WARNING -DKFEAT_WERROR="${KFEAT_WERROR:-OFF}" "$@" >&2
}

# build TARGET...
build() {
  cmake --build "$ROOT/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}
