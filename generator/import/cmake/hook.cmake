# kfeat import has CMake read this just after project(). The project then runs no program, and does
# not stop for want of a kernel, so its checks only show in the trace.
include_guard(GLOBAL)

function(execute_process)
  foreach(word IN LISTS ARGV)
    if(before MATCHES "^RESULTS?_VARIABLE$")
      set(${word} 0 PARENT_SCOPE)
    endif()
    set(before "${word}")
  endforeach()
endfunction()

function(message)
endfunction()

# Before CMake 3.23, the trace does not show where a folder ends.
macro(add_subdirectory)
  _add_subdirectory(${ARGV})
  unset(kfeat_folder_ends)
endmacro()

# A copy of each file is kept, since a check may remove its own.
function(configure_file kfeat_input kfeat_output)
  get_property(kfeat_count GLOBAL PROPERTY kfeat_copies)
  math(EXPR kfeat_count "0${kfeat_count} + 1")
  set_property(GLOBAL PROPERTY kfeat_copies ${kfeat_count})
  get_filename_component(kfeat_name "${kfeat_input}" NAME)
  _configure_file("${kfeat_input}" "${kfeat_output}" ${ARGN})
  _configure_file("${kfeat_input}" "${KFEAT_COPIES}/${kfeat_count}/${kfeat_name}" ${ARGN})
endfunction()
