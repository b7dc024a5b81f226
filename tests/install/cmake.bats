#!/usr/bin/env bats
# examples/cmake, with the installed CMake package.

load ../cli/lib/common
load ../cli/lib/ofed
load prefix

setup() {
  common_setup
  cp -r "$ROOT/examples/cmake" source
}

generate() {
  cmake -S source -B build -DCMAKE_PREFIX_PATH="$PREFIX" -DKFEAT_WITH_LINUX="$K61" "$@"
}

recheck() { cmake --build build --target features_recheck; }

@test "a module configured by CMake builds, and follows a change of kernel" {
  generate
  cmake --build build
  grep -qaF "vermagic=$R61" build/module/reject.ko
  generate -DKFEAT_WITH_LINUX="$K612"
  cmake --build build
  grep -qaF "vermagic=$R612" build/module/reject.ko
}

@test "a build takes up a changed pack and a changed OFED, and never goes on with stale answers" {
  make_ofed "$PWD/ofed" "$K61"
  # shellcheck disable=SC2016  # CMake expands these
  echo 'message(STATUS "later=${HAVE_LATER}, linked=${HAVE_LINKED}.")' >>source/CMakeLists.txt
  run -0 generate -DKFEAT_WITH_O2IB="$PWD/ofed"
  assert_has "$output" "later=, linked=."

  printf '%s\n' '[HAVE_LATER]' 'header = "linux/later.h"' '[HAVE_LINKED]' 'exported = "later"' \
    >>source/probes.toml
  recheck
  grep -F '/* #undef HAVE_LINKED */' build/module/kfeat_config.h

  ofed_export ofed later
  run -0 recheck
  assert_has "$output" "later=, linked=1."

  touch ofed/include/linux/later.h
  run ! recheck
  assert_has "$output" "answers have changed"
  run -0 recheck
  assert_has "$output" "later=1, linked=1."
}

@test "a C target that links the interface library sees the prefixed answers" {
  cat >source/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(tool C)
find_package(kfeat REQUIRED)
kfeat_configure(features PROBES probes.toml PREFIX MY_)
add_executable(tool tool.c)
target_link_libraries(tool features)
END
  printf '%s\n' '#include <kfeat_config.h>' 'int main(void) { return !MY_HAVE_O2IB; }' >source/tool.c
  generate
  cmake --build build
  build/tool
}

@test "a bad pack stops CMake with kfeat's message" {
  echo 'nonsense = 1' >>source/probes.toml
  run -1 generate
  assert_has "$output" probes.toml:7 "kfeat configure failed (2)"
}
