# kfeat_configure(<name> [PROBES <pack|file|dir>...] [PREFIX <p>] [OUTPUT_DIR <dir>] [ARGS <arg>...])
#
# Runs "kfeat configure", sets the variables of kfeat.cmake in the caller's scope, and makes the
# interface library <name>, which has kfeat_config.h on its include path.
cmake_policy(VERSION 3.20)

set(KFEAT_WITH_LINUX "" CACHE STRING "The kernel: a folder, a release or packages")
set(KFEAT_WITH_LINUX_OBJ "" CACHE STRING "The kernel's object tree, if it was built with O=")
set(KFEAT_WITH_O2IB "" CACHE STRING "The RDMA stack: auto, yes, kernel, no, or an OFED's folder")
set(KFEAT_FLAGS "" CACHE STRING "More arguments for kfeat configure, such as CC=gcc-12")

function(_kfeat_watch)
  foreach(path IN LISTS ARGN)
    if(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE files CONFIGURE_DEPENDS "${path}/*.toml" "${path}/*.[ch]")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    elseif(EXISTS "${path}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endif()
  endforeach()
endfunction()

function(_kfeat_watch_target report_file)
  file(READ "${report_file}" report)
  string(JSON tree ERROR_VARIABLE absent GET "${report}" target linux_obj)
  if(tree)
    _kfeat_watch("${tree}/.config" "${tree}/Module.symvers" "${tree}/include/generated/autoconf.h"
                 "${tree}/include/generated/utsrelease.h")
  endif()
  string(JSON stack ERROR_VARIABLE absent GET "${report}" target o2ib path)
  if(stack)
    _kfeat_watch("${stack}/Module.symvers" "${stack}/compat/config.h" "${stack}/include/rdma")
  endif()
endfunction()

function(kfeat_configure name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX;OUTPUT_DIR" "PROBES;ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kfeat_configure: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR "${name}")
  endif()
  get_filename_component(out "${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")

  separate_arguments(flags UNIX_COMMAND "${KFEAT_FLAGS}")
  set(command "${KFEAT_EXECUTABLE}" configure ${arg_ARGS} ${flags} -o "${out}")
  foreach(kernel IN LISTS KFEAT_WITH_LINUX)
    list(APPEND command "--with-linux=${kernel}")
  endforeach()
  if(NOT KFEAT_WITH_LINUX_OBJ STREQUAL "")
    list(APPEND command "--with-linux-obj=${KFEAT_WITH_LINUX_OBJ}")
  endif()
  if(NOT KFEAT_WITH_O2IB STREQUAL "")
    list(APPEND command "--with-o2ib=${KFEAT_WITH_O2IB}")
  endif()
  if(DEFINED arg_PREFIX)
    list(APPEND command "--prefix=${arg_PREFIX}")
  endif()
  foreach(pack IN LISTS arg_PROBES)
    list(APPEND command "--probes=${pack}")
    if(pack MATCHES "[/.]")
      get_filename_component(path "${pack}" ABSOLUTE)
      _kfeat_watch("${path}")
    endif()
  endforeach()
  # User-space probes take the project's compiler from here. Kbuild, and so kfeat, ignores it.
  if(CMAKE_C_COMPILER)
    list(PREPEND command "${CMAKE_COMMAND}" -E env
         "CC=${CMAKE_C_COMPILER}${CMAKE_C_COMPILER_ARG1}" "CFLAGS=${CMAKE_C_FLAGS}")
  endif()

  execute_process(COMMAND ${command} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "kfeat configure failed (${status}); its message is above")
  endif()
  _kfeat_watch("${KFEAT_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/kfeat.toml")
  _kfeat_watch_target("${out}/kfeat.json")

  # Only kfeat knows every file that an answer depends on, so each build asks it again.
  file(SHA256 "${out}/kfeat.cmake" hash)
  add_custom_target(${name}_recheck ALL
    COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DANSWERS=${out}/kfeat.cmake" "-DHASH=${hash}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kfeat-recheck.cmake"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE "${out}")
  add_dependencies(${name} ${name}_recheck)

  include("${out}/kfeat.cmake")
  file(STRINGS "${out}/kfeat.cmake" assignments REGEX "^(un)?set\\(")
  string(REGEX MATCHALL "set\\([A-Za-z0-9_]+" variables "${assignments}")
  string(REPLACE "set(" "" variables "${variables}")
  foreach(variable IN LISTS variables)
    if(DEFINED ${variable})
      set(${variable} "${${variable}}" PARENT_SCOPE)
    else()
      unset(${variable} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
