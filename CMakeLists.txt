cmake_minimum_required(VERSION 3.22)
project(dynasweep VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "MPI parameter sweeps of chaotic systems and the networks that model them")

set(DYNASWEEP_ARCH native CACHE STRING "The -march value; it sets the SIMD width")
option(DYNASWEEP_WERROR "Treat warnings as errors" OFF)
option(DYNASWEEP_BENCH "Build the benchmark programs" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

add_subdirectory(src)
add_subdirectory(jobs)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DYNASWEEP_BENCH)
  add_subdirectory(bench)
endif()
