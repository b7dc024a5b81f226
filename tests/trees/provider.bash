# Compiles provider.c with the provider pack's answers. Load the common library first.
# shellcheck disable=SC2154  # bats sets output

# configure_provider TARGET...: ./provider.c, its Kbuild file and the answers for that target.
configure_provider() {
  kfeat 0 configure "$@" --probes provider
  cp "$ROOT/tests/trees/provider.c" .
  # shellcheck disable=SC2016  # for make to expand
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-m := provider.o' >Kbuild
  # RHEL 7 needs this folder to build a single object.
  mkdir -p .tmp_versions
}

# make_provider: compiles it for the target of ./kfeat.json.
make_provider() {
  local variables
  mapfile -t variables < <(jq -r '.target.make | to_entries[] | "\(.key)=\(.value)"' kfeat.json)
  LC_ALL=C make -C "$(jq -r .target.linux_obj kfeat.json)" M="$PWD" "${variables[@]}" provider.o
}

# assert_provider_compiles TARGET...
assert_provider_compiles() {
  configure_provider "$@"
  run -0 make_provider
  run -1 grep -E 'provider\.c:[0-9:]+ warning' <<<"$output"
  assert_has "$(nm provider.o)" ' T demo_pin'
}
