#!/usr/bin/env bats
# A bad pack is exit 2, with its file and line.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

# refused LINE MESSAGE TEXT...: a pack of those lines of text is refused at that line.
refused() {
  printf '%s\n' "${@:3}" >bad.toml
  configure 2 --probes bad.toml
  assert_has "$stderr" "bad.toml:$1:" "$2"
  [ ! -e kfeat.json ]
}

@test "text that is not TOML is refused" {
  refused 2 'not valid TOML' '[A]' 'function = kfree'
  refused 3 'not valid TOML' '[A]' 'function = "kfree"' '[A]'
  refused 1 'not valid TOML' '[!A]' 'function = "kfree"'
  refused 2 'not valid TOML' '[A]' 'includes = [}]'
  refused 1 'not valid TOML' $'[HAVE_CAF\xc3\xa9]' 'function = "kfree"'
  refused 1 'not [[A]]' '[[A]]' 'function = "kfree"'
}

@test "an unknown key is refused, and the nearest one named" {
  refused 2 function '[A]' 'funtcion = "kfree"'
  refused 1 includes 'include = ["linux/fs.h"]' '[A]' 'function = "kfree"'
}

@test "a probe must ask exactly one question" {
  refused 1 'no question' '[A]' 'doc = "nothing"'
  refused 3 'two questions' '[A]' 'function = "kfree"' 'type = "atomic_t"'
  refused 3 'does not go with' '[A]' 'function = "kfree"' 'member = "next"'
  refused 4 'not both' '[A]' 'function = "kfree"' 'args = 1' 'signature = "void (void *)"'
}

@test "a value of the wrong form is refused, not answered with no" {
  refused 3 args '[A]' 'function = "kfree"' 'args = -1'
  refused 3 'true or false' '[A]' 'function = "kfree"' 'required = "yes"'
  refused 2 'not a C name' '[A]' 'function = "two words"'
  refused 2 'left open' '[A]' 'value = "(1"'
  refused 2 'no file' '[A]' 'source = "absent.c"'
  refused 1 'C macro' '[HAVE-A]' 'function = "kfree"'
}

@test "a reference to nothing, or in a circle, is refused" {
  refused 1 HAVE_O2IB '[A]' 'all = ["HAVE_02IB"]'
  refused 1 'A -> B -> A' '[A]' 'all = ["B"]' '[B]' 'any = ["!A"]'
}

@test "a file with no probes is refused" {
  refused 1 'no probes' ''
  refused 1 'no probes' 'function = "kfree"'
}

@test "two packs may share a name only if they define it alike" {
  echo 'A.function = "kfree"' | tee one.toml >same.toml
  echo 'A.function = "vfree"' >other.toml
  kfeat 0 list --probes one.toml --probes same.toml
  [ "${#lines[@]}" -eq 1 ]
  kfeat 2 list --probes one.toml --probes other.toml
  assert_has "$stderr" one.toml:1 other.toml:1
}

@test "a pack that does not exist is named" {
  kfeat 2 list --probes o2id
  assert_has "$stderr" o2id o2ib
  kfeat 2 list --probes absent.toml
  assert_has "$stderr" absent.toml
}

@test "a pack saved on Windows reads the same" {
  small_pack
  kfeat 0 list --probes small.toml --json
  local plain=$output
  sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' small.toml
  kfeat 0 list --probes small.toml --json
  [ "$output" = "$plain" ]
}
