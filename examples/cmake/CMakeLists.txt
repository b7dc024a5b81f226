# cmake -S . -B build [-DKFEAT_WITH_LINUX=DIR] [-DKFEAT_WITH_O2IB=DIR] && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(reject LANGUAGES NONE)

find_package(kfeat 0.1 REQUIRED)

set(module "${PROJECT_BINARY_DIR}/module")
kfeat_configure(features PROBES probes.toml OUTPUT_DIR "${module}")
if(NOT HAVE_O2IB)
  message(FATAL_ERROR "this module needs an RDMA stack")
endif()

# Kbuild builds beside the sources, so they are copied to the build folder.
configure_file(Kbuild "${module}/Kbuild" COPYONLY)
configure_file(reject.c "${module}/reject.c" COPYONLY)
add_custom_target(reject ALL COMMAND make ${KFEAT_MAKE_ARGS} "M=${module}" modules VERBATIM)
add_dependencies(reject features)
