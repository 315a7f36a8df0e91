cmake_minimum_required(VERSION 3.22)
project(my_sweep LANGUAGES CXX)

set(DYNASWEEP_GIT_URL "" CACHE STRING "Build dynasweep from this repository, in place of an installed one")
if(DYNASWEEP_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(dynasweep GIT_REPOSITORY ${DYNASWEEP_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(dynasweep)
else()
  find_package(dynasweep 0.1 REQUIRED)
endif()

add_executable(my_sweep my_sweep.cpp)
target_link_libraries(my_sweep PRIVATE dynasweep::dynasweep)
