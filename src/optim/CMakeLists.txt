dynasweep_module(optim
  SOURCES
    archimedes.cpp
    chain.cpp
    differential_evolution.cpp
    firefly.cpp
    levenberg_marquardt.cpp
    particle_swarm.cpp
    population.cpp
    refine.cpp
    search.cpp
  USES
    core
  PRIVATE Eigen3::Eigen)
