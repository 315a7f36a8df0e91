dynasweep_module(optim
  SOURCES
    archimedes.cpp
    chain.cpp
    cholesky.cpp
    differential_evolution.cpp
    firefly.cpp
    levenberg_marquardt.cpp
    particle_swarm.cpp
    population.cpp
    refine.cpp
    search.cpp
    strip.cpp
  USES
    core
  PRIVATE Eigen3::Eigen)
