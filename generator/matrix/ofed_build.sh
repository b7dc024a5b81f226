#!/bin/bash
# One step of an OFED's build, in a copy of its source: bash ofed_build.sh check|configure|build.
# The environment has what DKMS gives a dkms.conf: kernelver, kernel_source_dir, arch, dkms_tree,
# source_tree and parallel_jobs. `check` exits with 77 if the dkms.conf excludes the kernel.
# POST_BUILD and the later steps of DKMS install files, and are never run.
# shellcheck disable=SC2154  # the environment and dkms.conf set the variables

kfeat_step=$1

# Without these two, the configure of DOCA 3.2 takes the running kernel for the target.
export KVERSION=$kernelver KSRC=$kernel_source_dir

if [ -f dkms.conf ]; then
  bash -n dkms.conf || exit
  # shellcheck source=/dev/null
  source ./dkms.conf
fi

# Up to DOCA 3.1, MAKE is a script that reads /var/lib/dkms and installs into /etc and /usr/src.
# Its first two commands, configure and make, are run in its place.
kfeat_follows_dkms() { [ -f dkms.conf ] && [[ ${MAKE[0]} != *ofed_scripts/pre_build.sh* ]]; }

kfeat_exclude() {
  echo "its dkms.conf has $1=${!1}, and $2"
  exit 77
}

kfeat_is_older() { [ "$1" != "$2" ] && printf '%s\n' "$1" "$2" | sort -C -V; }

kfeat_check() {
  local option is_set
  [[ -z $BUILD_EXCLUSIVE_KERNEL || $kernelver =~ $BUILD_EXCLUSIVE_KERNEL ]] ||
    kfeat_exclude BUILD_EXCLUSIVE_KERNEL 'the release does not match'
  [[ -z $BUILD_EXCLUSIVE_ARCH || $arch =~ $BUILD_EXCLUSIVE_ARCH ]] ||
    kfeat_exclude BUILD_EXCLUSIVE_ARCH "the kernel is for $arch"
  if [ -n "$BUILD_EXCLUSIVE_KERNEL_MIN" ] && kfeat_is_older "$kernelver" "$BUILD_EXCLUSIVE_KERNEL_MIN"; then
    kfeat_exclude BUILD_EXCLUSIVE_KERNEL_MIN 'the kernel is older'
  fi
  if [ -n "$BUILD_EXCLUSIVE_KERNEL_MAX" ] && kfeat_is_older "$BUILD_EXCLUSIVE_KERNEL_MAX" "$kernelver"; then
    kfeat_exclude BUILD_EXCLUSIVE_KERNEL_MAX 'the kernel is newer'
  fi
  for option in $BUILD_EXCLUSIVE_CONFIG; do
    grep -qh "^${option#!}=[ym]" "$kernel_source_dir/include/config/auto.conf"
    is_set=$?
    case $is_set$option in
      0!*) kfeat_exclude BUILD_EXCLUSIVE_CONFIG "the kernel has ${option#!}" ;;
      0* | 1!*) ;;
      1*) kfeat_exclude BUILD_EXCLUSIVE_CONFIG "the kernel lacks $option" ;;
      *) return 1 ;;
    esac
  done
}

# As under DKMS, the variables in a command are expanded once more when it is run.
kfeat_run() {
  echo "\$ $1"
  (eval "$1")
}

kfeat_configure() {
  local i options='--with-core-mod --with-user_mad-mod --with-user_access-mod --with-addr_trans-mod'
  if kfeat_follows_dkms; then
    mkdir -p "$dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION" || return
    for i in "$dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION"/{build,source} \
      "$source_tree/$PACKAGE_NAME-$PACKAGE_VERSION"; do
      ln -s "$PWD" "$i" || return
    done
    for i in "${!PATCH[@]}"; do
      [[ -z ${PATCH_MATCH[i]} || $kernelver =~ ${PATCH_MATCH[i]} ]] || continue
      patch -p1 <"patches/${PATCH[i]}" || return
    done
    [ -z "$PRE_BUILD" ] || kfeat_run "./${PRE_BUILD#./}"
    return
  fi
  if [ -x ofed_scripts/dkms_ofed ]; then
    options=$(ofed_scripts/dkms_ofed "$kernelver" "$kernel_source_dir" get-config) || return
  fi
  # With equal times, nothing that Autoconf has made looks stale.
  [ ! -d compat ] || find compat -type f -exec touch -r configure {} + || return
  kfeat_run "./configure --kernel-version=$kernelver --kernel-sources=$kernel_source_dir $options \
--with-njobs=$parallel_jobs"
}

kfeat_build() {
  local i command=make
  if kfeat_follows_dkms; then
    command=${MAKE[0]:-make -C $kernel_source_dir M=$PWD}
    for i in "${!MAKE[@]}"; do
      if [[ -n ${MAKE_MATCH[i]} && $kernelver =~ ${MAKE_MATCH[i]} ]]; then command=${MAKE[i]}; fi
    done
    [[ $command != make && $command != 'make '* ]] || command="make KERNELRELEASE=$kernelver${command#make}"
  fi
  kfeat_run "$command"
}

"kfeat_$kfeat_step"
