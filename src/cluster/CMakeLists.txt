dynasweep_module(cluster
  SOURCES
    dispatch.cpp
    duration.cpp
    engine.cpp
    estimate.cpp
    scheduler.cpp
    signals.cpp
    slurm.cpp
    trial.cpp
    world.cpp
  USES archive sweep
  PRIVATE MPI::MPI_C Threads::Threads rt)
target_compile_definitions(dynasweep_cluster PRIVATE DYNASWEEP_ARCH="${DYNASWEEP_ARCH}")

foreach(name IN ITEMS sweep report)
  set(script ${PROJECT_SOURCE_DIR}/slurm/${name}.sbatch)
  file(READ ${script} ${name}_script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
endforeach()
configure_file(slurm_scripts.hpp.in slurm_scripts.hpp @ONLY)
target_include_directories(dynasweep_cluster PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
