#!/usr/bin/env bats
# The .deb and the .rpm that scripts/package makes.

load ../cli/lib/common

setup_file() {
  "$ROOT/scripts/package" -o "$BATS_FILE_TMPDIR" >"$BATS_FILE_TMPDIR/made"
  { read -r DEB && read -r RPM; } <"$BATS_FILE_TMPDIR/made"
  export DEB RPM
}

libraries() { readelf -d "$KFEAT" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }

@test "the .deb depends on the owner of each library, and on what kfeat runs" {
  local depends library owner
  depends=$(dpkg-deb -f "$DEB" Depends)
  assert_has "$depends" make "python3 (" python3-jinja2 libkmod2
  for library in $(libraries); do
    owner=$(dpkg -S "*/$(gcc -print-multiarch)/$library" | head -n 1)
    assert_has "$depends" "${owner%%:*} "
  done
}

@test "the .rpm requires each library, and what kfeat runs" {
  local needed
  mapfile -t needed < <(libraries)
  assert_has "$(rpm -qp --requires "$RPM")" make "python3 >=" python3-jinja2 libkmod.so "${needed[@]}"
}

@test "both packages hold the program, the man page, the completion and the build systems' files" {
  local files=(/usr/bin/kfeat /usr/share/{man/man1/kfeat.1,bash-completion/completions/kfeat}
    /usr/share/{aclocal/kfeat.m4,cmake/kfeat/kfeat-config.cmake,doc/kfeat/LICENSE})
  assert_has "$(dpkg-deb -c "$DEB")" "${files[@]}"
  assert_has "$(rpm -qpl "$RPM")" "${files[@]}"
}

@test "the .deb's program configures a kernel outside the checkout, with only the system's PATH" {
  dpkg-deb -x "$DEB" root
  env -i PATH=/usr/bin:/bin root/usr/bin/kfeat configure --with-linux "$R612" --no-cache
  assert_answers HAVE_O2IB=yes HAVE_FMR_POOL_API=no
  grep -qx '#define HAVE_O2IB 1' kfeat_config.h
}

@test "scripts/package refuses a format that it does not know" {
  run -2 "$ROOT/scripts/package" msi
  assert_has "$output" usage:
}
