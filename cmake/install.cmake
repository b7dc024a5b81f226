# Install rules and packages. The packs, templates and renderer are inside the binary, and the CMake
# package finds the binary by a relative path, so an installed prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/kfeat")
configure_package_config_file(packaging/kfeat-config.cmake.in package/kfeat-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_BINDIR)
# kfeat is run, never linked, so it serves a project of any word size.
write_basic_package_version_file(package/kfeat-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(TARGETS kfeat)
install(FILES "${PROJECT_BINARY_DIR}/package/kfeat-config.cmake"
              "${PROJECT_BINARY_DIR}/package/kfeat-config-version.cmake"
              packaging/kfeat-configure.cmake
        DESTINATION "${package_dir}")
install(FILES packaging/kfeat.m4 DESTINATION "${CMAKE_INSTALL_DATADIR}/aclocal")
install(FILES packaging/kfeat.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES packaging/kfeat.bash RENAME kfeat
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES README.md CHANGELOG.md ARCHITECTURE.md LICENSE TYPE DOC)
install(DIRECTORY docs examples repos TYPE DOC)
# The catalogue's page links to these.
install(FILES tests/cases/catalogue.tsv tests/cases/verbs.tsv
        DESTINATION "${CMAKE_INSTALL_DOCDIR}/tests/cases")

set(CPACK_GENERATOR DEB RPM)
set(CPACK_PACKAGE_CONTACT "kfeat maintainers")
set(CPACK_PACKAGE_VENDOR "kfeat maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Feature probes for out-of-tree kernel modules")
set(CPACK_PACKAGE_DESCRIPTION
    "kfeat asks a Linux kernel's or an OFED's headers what they offer, by compiling
small probes against them, and writes the answers as a config header.")
set(CPACK_STRIP_FILES ON)

# The libraries are read off the binary; only the programs that kfeat starts are named here. The
# compiler is a weak dependency, because the right one is the one that built the target kernel.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "make, python3 (>= 3.6), python3-jinja2 (>= 2.10)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, pkg-config")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_AUTOREQ yes)
set(CPACK_RPM_PACKAGE_REQUIRES "make, python3 >= 3.6, python3-jinja2 >= 2.10")
set(CPACK_RPM_PACKAGE_SUGGESTS "gcc, pkgconfig")
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
# Other packages own these folders, and rpm refuses a second owner that gives them another mode.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/share/man /usr/share/man/man1 /usr/share/cmake
    /usr/share/bash-completion /usr/share/bash-completion/completions)
include(CPack)
