# debian_package NAME [ARCH]: prints the path of that .deb, downloaded once into build/packages.
# apt gets a state of its own, so that no root is needed and no architecture is added to the system.
debian_package() {
  local name=$1 arch=${2:-amd64} store found
  store=$ROOT/build/packages/$arch
  mkdir -p "$store/lists/partial"
  (
    flock 9
    cd "$store" || exit
    compgen -G "${name}_*.deb" && exit
    apt=(apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o "Dir::State::lists=$store/lists"
      -o Dir::State::status=/dev/null -o "Dir::Cache=$store" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" download "$name" 2>/dev/null || { "${apt[@]}" update; "${apt[@]}" download "$name"; }
  ) 9>"$store/lock" >/dev/null
  found=$(compgen -G "$store/${name}_*.deb") || { echo "cannot download $name for $arch" >&2; return 1; }
  tail -n 1 <<<"$found"
}
