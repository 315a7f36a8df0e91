# The program with one more job, which can sleep, throw and store arrays on demand.
add_library(dynasweep_probe STATIC probe_job.cpp)
target_include_directories(dynasweep_probe PUBLIC ..)
target_link_libraries(dynasweep_probe PUBLIC dynasweep_archive dynasweep_config dynasweep_jobs)
target_compile_definitions(dynasweep_probe INTERFACE PROBE_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/probe_program")
target_compile_options(dynasweep_probe PRIVATE -O1)
dynasweep_warnings(dynasweep_probe)

add_executable(probe_program probe_main.cpp)
target_link_libraries(probe_program PRIVATE dynasweep_probe dynasweep_cli)
dynasweep_warnings(probe_program)

dynasweep_test(archive SOURCES archive_test.cpp USES probe LIBRARIES HDF5::HDF5 MPI::MPI_C)
dynasweep_test(revision SOURCES revision_test.cpp USES probe LIBRARIES HDF5::HDF5 MPI::MPI_C LABEL program)
dynasweep_test(damage SOURCES damage_test.cpp USES probe LABEL program TIMEOUT 1800)
add_dependencies(revision_test probe_program)
