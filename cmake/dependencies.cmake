# Shared by the build and by the installed package, so that both find the same libraries.
set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL ON)

find_package(Threads REQUIRED)
# The standard's version: MPI 3 brought the collectives that do not block.
find_package(MPI 3.0 REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)

if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR
    "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial, and dynasweep needs a parallel build. Install "
    "libhdf5-openmpi-dev or libhdf5-mpich-dev (Debian, Ubuntu) or 'hdf5=*=mpi_openmpi_*' (conda-forge), or load your site's "
    "parallel HDF5 module. Then configure an empty build folder, with -DHDF5_ROOT=PREFIX if needed.")
endif()

# Not through find_package, for which some of these count a later major version as unsuitable.
function(dynasweep_require_version name found least)
  if(found AND found VERSION_LESS least)
    message(FATAL_ERROR "dynasweep needs ${name} ${least} or later, and found ${found}.")
  endif()
endfunction()

# H5Pset_file_locking came with HDF5 1.10.7, and 1.12.0 lacks it.
dynasweep_require_version(HDF5 "${HDF5_VERSION}" 1.10.7)
if(HDF5_VERSION VERSION_GREATER_EQUAL 1.11)
  dynasweep_require_version(HDF5 "${HDF5_VERSION}" 1.12.1)
endif()
dynasweep_require_version(Eigen "${Eigen3_VERSION}" 3.4)
dynasweep_require_version(fmt "${fmt_VERSION}" 8.0)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  dynasweep_require_version(GCC "${CMAKE_CXX_COMPILER_VERSION}" 11)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  dynasweep_require_version(Clang "${CMAKE_CXX_COMPILER_VERSION}" 14)
endif()

# yaml-cpp 0.8 moved its target into a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp::yaml-cpp INTERFACE yaml-cpp)
endif()
