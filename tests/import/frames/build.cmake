# EFA's check function, with a plain build behind it. KERNEL_DIR is the kernel.
set(header "${CMAKE_BINARY_DIR}/config.h")
file(WRITE "${header}" "")

function(config_define name)
  file(APPEND "${header}" "#define ${name} 1\n")
endfunction()

function(add_compile_conftest prologue body on_success on_failure)
  set(folder "${CMAKE_BINARY_DIR}/check")
  file(REMOVE_RECURSE "${folder}")
  configure_file("${CMAKE_SOURCE_DIR}/check.c.in" "${folder}/m.c" @ONLY)
  file(WRITE "${folder}/Kbuild" "obj-m := m.o\nccflags-y := -Werror -Wno-unused-variable\n")
  execute_process(COMMAND sh "${CMAKE_SOURCE_DIR}/check.sh" "${KERNEL_DIR}" "${folder}" "${header}"
    "${on_success}" "${on_failure}")
endfunction()
