#!/usr/bin/env bats
# kfeat import converts a CMake check exactly, or lists it with its file and line.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; the $ are the project's

load lib/common
load lib/import

# checks: a project whose checks.cmake is standard input.
checks() {
  project_file checks.cmake
  project_file CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(toy NONE)
function(config_define name)
  file(APPEND ${CMAKE_BINARY_DIR}/config.h "#define ${name} 1\n")
endfunction()
function(try_kernel code name)
  file(WRITE ${CMAKE_BINARY_DIR}/test.c "#include <linux/slab.h>\n")
  file(APPEND ${CMAKE_BINARY_DIR}/test.c "int main(void) { ${code}; return 0; }\n")
endfunction()
include(checks.cmake)
END
}

@test "a C file that CMake writes in steps is read whole" {
  checks <<<'try_kernel("kfree(0)" HAVE_FREE)'
  import_project 0 --wrapper 'try_kernel(code, macro)'
  assert_has "$(probe HAVE_FREE)" linux/slab.h 'kfree(0)'
}

@test "a check whose text comes from a program, or is set under a condition, is listed" {
  checks <<'END'
execute_process(COMMAND echo kfree OUTPUT_VARIABLE found)
set(call "${found}(0)")
try_kernel("${call}" HAVE_FOUND)
set(type int)
if(EXISTS "${KERNEL_DIR}/wide")
  set(type long)
endif()
try_kernel("${type} a" HAVE_TYPE)
set(plain "kfree(0)")
try_kernel("${plain}" HAVE_PLAIN)
END
  import_project 1 --wrapper 'try_kernel(code, macro)'
  assert_probes HAVE_PLAIN
  assert_has "$output" 'checks.cmake:3: HAVE_FOUND' 'it needs ${call}' \
    'checks.cmake:8: HAVE_TYPE' 'it needs ${type}'
}

@test "definitions under a condition, and checks that never run, are listed" {
  checks <<'END'
option(TOY_DEBUG "" ON)
try_kernel("kfree(0)" HAVE_FREE)
if(EXISTS "${KERNEL_DIR}/new")
  config_define(HAVE_NEW)
else()
  config_define(HAVE_OLD)
endif()
if(TOY_DEBUG)
  config_define(WITH_DEBUG)
endif()
function(never_called)
  try_kernel("vfree(0)" HAVE_UNCALLED)
endfunction()
return()
try_kernel("kvfree(0)" HAVE_LATE)
END
  import_project 1 --wrapper 'try_kernel(code, macro)' --json
  assert_probes HAVE_FREE
  jq -e '([.not_converted[].place] | sort) == (["4", "6", "12", "15"] | map("checks.cmake:" + .) | sort)
    and .other_macros == ["WITH_DEBUG"]' <<<"$output"
}
