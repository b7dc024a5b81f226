cmake_minimum_required(VERSION 3.20)
project(kfeat VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

option(KFEAT_TESTS "Build the unit tests" OFF)
option(KFEAT_SANITIZE "Build with ASan, UBSan and libFuzzer's coverage; needs clang" OFF)
if(KFEAT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fsanitize=fuzzer-no-link -gline-tables-only
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
elseif(NOT CMAKE_BUILD_TYPE)
  # kfeat's time goes to the compilers that it runs; more than -O1 only slows its own build.
  add_compile_options(-O1)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libxxhash libelf libdw libkmod libarchive)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     probes/*.toml templates/* generator/*.py)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${PROJECT_BINARY_DIR}/embedded.cpp" "-DFILES=${resources}"
          -P cmake/embed.cmake
  DEPENDS ${resources} cmake/embed.cmake
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS generator/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(kfeat_core STATIC ${sources} embedded.cpp)
target_include_directories(kfeat_core PUBLIC generator)
target_include_directories(kfeat_core SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
target_compile_definitions(kfeat_core PUBLIC KFEAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(kfeat_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::LIBS)
# With CMAKE_UNITY_BUILD, each folder is one file, which spares parsing the standard library anew.
set_target_properties(kfeat_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS generator/cli/*.cpp)
add_executable(kfeat ${cli_sources})
target_include_directories(kfeat SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
target_link_libraries(kfeat PRIVATE kfeat_core)

include(cmake/install.cmake)

if(KFEAT_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/sanitizers)
endif()
