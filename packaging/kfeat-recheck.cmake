# Run by every build of a project that calls kfeat_configure(). A build cannot regenerate itself once
# it has started, so it stops if the answers are no longer those that its rules were made from.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "kfeat configure failed (${status}):\n${errors}")
endif()
file(SHA256 "${ANSWERS}" hash)
if(NOT hash STREQUAL HASH)
  message(FATAL_ERROR "kfeat's answers have changed: build again, and CMake will take them up")
endif()
