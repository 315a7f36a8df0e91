dynasweep_module(cluster
  SOURCES
    dispatch.cpp
    duration.cpp
    engine.cpp
    scheduler.cpp
    signals.cpp
    world.cpp
  USES archive sweep
  PRIVATE MPI::MPI_C Threads::Threads)
target_compile_definitions(dynasweep_cluster PRIVATE DYNASWEEP_ARCH="${DYNASWEEP_ARCH}")
