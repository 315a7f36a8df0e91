dynasweep_module(optim
  SOURCES
    levenberg_marquardt.cpp
  USES
    core
  PRIVATE Eigen3::Eigen)
