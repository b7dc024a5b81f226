cmake_minimum_required(VERSION 3.20)
project(kfeat VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A switch that misses a kind of probe or query must not compile.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror=switch)
# Compiling each folder as one file spares parsing the standard library and nlohmann-json anew.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(KFEAT_WERROR "Make the compiler's warnings errors" OFF)
if(KFEAT_WERROR)
  add_compile_options(-Werror)
endif()

find_package(GTest QUIET)
option(KFEAT_TESTS "Build the unit tests, and let ctest run the everyday suite" ${GTest_FOUND})
option(KFEAT_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage; needs clang" OFF)
if(KFEAT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -gline-tables-only
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
elseif(NOT CMAKE_BUILD_TYPE)
  # kfeat's time goes to the compilers that it runs; more than -O1 only slows its own build. The
  # exception is ctext/, which reads megabytes of preprocessed headers.
  add_compile_options($<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,kfeat_ctext>,-O2,-O1>)
endif()

find_package(PkgConfig REQUIRED)
# RHEL 8 and EPEL 8 have older ones; scripts/el8-tarball builds for that system.
find_package(fmt 8.0 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libxxhash libelf libdw libkmod>=25 libarchive>=3.3.3)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     probes/*.toml repos/*.repo templates/* generator/*.py generator/*.sh generator/*.m4
     generator/*.cmake generator/import/projects/*.toml)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${PROJECT_BINARY_DIR}/embedded.cpp" "-DFILES=${resources}"
          -P cmake/embed.cmake
  DEPENDS ${resources} cmake/embed.cmake
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

add_custom_target(resources DEPENDS embedded.cpp)

include(cmake/layer.cmake)
layer(base/support     fmt::fmt nlohmann_json::nlohmann_json PkgConfig::LIBS)
layer(base/process     support)
layer(base/ctext       support)
layer(base/binary      process ctext)
layer(target/trees     binary)
layer(target/packages  trees)
layer(target/toolchain packages)
layer(target/compile   toolchain)
layer(engine/probe     ctext)
layer(engine/query     compile probe)
layer(engine/report    trees probe)
layer(engine/evaluate  query report)
layer(verify           compile)
layer(drift            evaluate)
layer(drift/source     drift)
layer(drift/port       source)
layer(matrix           source verify)
layer(matrix/history   matrix)
layer(import/checks    binary probe)
layer(import/autoconf  checks)
layer(import/cmake     checks)
layer(import           autoconf cmake)
layer(export           evaluate)
layer(cli              import export history port)
target_sources(kfeat_support PRIVATE "${PROJECT_BINARY_DIR}/embedded.cpp")
add_dependencies(kfeat_support resources)
target_include_directories(kfeat_support PUBLIC generator)
target_include_directories(kfeat_support SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
target_compile_definitions(kfeat_support PUBLIC KFEAT_VERSION="${PROJECT_VERSION}")
target_include_directories(kfeat_cli SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
# These are slow to compile or often changed, and so stay apart from the rest of their folders.
set_source_files_properties(generator/base/support/toml.cpp generator/cli/parser.cpp
                            "${PROJECT_BINARY_DIR}/embedded.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(kfeat generator/main.cpp)
target_link_libraries(kfeat PRIVATE kfeat_cli)

include(cmake/install.cmake)

if(KFEAT_TESTS)
  enable_testing()
  add_test(NAME unit COMMAND kfeat_tests)
  include(ProcessorCount)
  ProcessorCount(jobs)
  # bats refuses --no-parallelize-within-files with a single job.
  if(jobs LESS 2)
    set(jobs 2)
  endif()
  add_test(NAME cli COMMAND bats --jobs ${jobs} --no-parallelize-within-files
                            "${PROJECT_SOURCE_DIR}/tests/cli")
  set_tests_properties(cli PROPERTIES ENVIRONMENT "KFEAT=$<TARGET_FILE:kfeat>")
  add_subdirectory(tests/unit)
  add_subdirectory(tests/sanitizers)
endif()
