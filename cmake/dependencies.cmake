# Shared by the build and by the installed package, so that both find the same libraries.
set(MPI_CXX_SKIP_MPICXX ON)
set(HDF5_PREFER_PARALLEL ON)

find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)

if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR
    "The HDF5 in ${HDF5_INCLUDE_DIRS} is serial, and dynasweep needs a parallel build. Install "
    "libhdf5-openmpi-dev (Debian, Ubuntu) or 'hdf5=*=mpi_openmpi_*' (conda-forge), or load your site's "
    "parallel HDF5 module. Then configure an empty build folder, with -DHDF5_ROOT=PREFIX if needed.")
endif()

# yaml-cpp 0.8 moved its target into a namespace.
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp INTERFACE IMPORTED)
  target_link_libraries(yaml-cpp::yaml-cpp INTERFACE yaml-cpp)
endif()
