find_package(GTest REQUIRED)
include(GoogleTest)

# Any other launcher is taken for MPICH's.
execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher_version ERROR_QUIET)
if(launcher_version MATCHES "Open MPI|OpenRTE")
  set(has_open_mpi true)
else()
  set(has_open_mpi false)
endif()

add_library(dynasweep_test_support STATIC support/workspace.cpp)
target_include_directories(dynasweep_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(dynasweep_test_support PUBLIC dynasweep_core GTest::gmock GTest::gtest_main)
target_compile_definitions(dynasweep_test_support PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" PROGRAM="${PROJECT_BINARY_DIR}/dynasweep" MPIEXEC="${MPIEXEC_EXECUTABLE}")
set_source_files_properties(support/workspace.cpp PROPERTIES COMPILE_DEFINITIONS HAS_OPEN_MPI=${has_open_mpi})
dynasweep_warnings(dynasweep_test_support)

# dynasweep_test(NAME SOURCES file... [USES module...] [LIBRARIES library...] [LABEL unit|program|full]
#                [TIMEOUT seconds])
# A `program` test runs the command line. A `full` one also needs SLURM, Chromium, LaTeX or a long build.
function(dynasweep_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "LABEL;TIMEOUT" "SOURCES;USES;LIBRARIES")
  list(TRANSFORM test_USES PREPEND dynasweep_)
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE dynasweep_test_support ${test_USES} ${test_LIBRARIES})
  # Optimising GoogleTest's macros would take longer than the tests do.
  target_compile_options(${name}_test PRIVATE -O0)
  dynasweep_warnings(${name}_test)
  if(test_LABEL MATCHES "program|full")
    add_dependencies(${name}_test dynasweep)
  else()
    set(test_LABEL unit)
  endif()
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 600)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${test_LABEL} TIMEOUT ${test_TIMEOUT})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
