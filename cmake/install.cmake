include(CMakePackageConfigHelpers)

get_property(modules GLOBAL PROPERTY DYNASWEEP_MODULES)
set_target_properties(dynasweep_cli PROPERTIES EXPORT_NAME dynasweep)
# The program then finds the libraries of a module or a conda environment without LD_LIBRARY_PATH.
set_target_properties(dynasweep PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS dynasweep)
install(TARGETS dynasweep_options ${modules} EXPORT dynasweep)
install(DIRECTORY include/dynasweep TYPE INCLUDE)
install(DIRECTORY configs examples slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/dynasweep USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN "*.1" EXCLUDE)
install(FILES docs/dynasweep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dynasweep)
install(EXPORT dynasweep NAMESPACE dynasweep:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(dynasweep-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/built_with.cmake.in built_with.cmake @ONLY)
install(FILES cmake/dynasweep-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/built_with.cmake
              ${PROJECT_BINARY_DIR}/dynasweep-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The dynasweep maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "slurm-client, cmake, g++, libboost-dev, libeigen3-dev, libfmt-dev, libhdf5-openmpi-dev, libyaml-cpp-dev")
set(CPACK_PACKAGE_DESCRIPTION "Maps regimes and compares small neural networks over parameter grids, under MPI or SLURM.
It needs a processor of the level ${DYNASWEEP_ARCH}.")
set(CPACK_DYNASWEEP_ARCH ${DYNASWEEP_ARCH})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_check.cmake)
include(CPack)
