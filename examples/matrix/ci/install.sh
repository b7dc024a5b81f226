#!/bin/sh
# usage: sh ci/install.sh TARBALL [PREFIX]
# Makes a fresh container of AlmaLinux, Rocky Linux or Debian 12 ready for a matrix. It installs the
# compiler that built the distribution's kernels, what Kbuild, an OFED's configure and kfeat need,
# and kfeat from the tarball of scripts/el8-tarball. It needs neither CRB nor EPEL.
set -eu

if command -v dnf >/dev/null; then
  dnf install -y gcc make elfutils-libelf-devel perl-interpreter diffutils findutils kmod \
    autoconf automake patch tar gzip \
    python3 python3-jinja2 elfutils-libs kmod-libs libarchive
else
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends gcc libc6-dev make pahole kmod \
    autoconf automake patch ca-certificates \
    python3 python3-jinja2 libdw1 libkmod2 libarchive13
fi
tar -xzf "$1" -C "${2:-/usr/local}" --strip-components=1
