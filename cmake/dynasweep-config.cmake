# MPI and HDF5 are found through their C interfaces.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/built_with.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
