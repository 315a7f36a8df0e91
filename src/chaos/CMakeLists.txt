dynasweep_module(chaos
  SOURCES cycle_meter.cpp drift_watch.cpp equilibrium.cpp event_watch.cpp orbit_history.cpp orbit_meter.cpp regime.cpp return_watch.cpp spectrum.cpp step_curve.cpp trace.cpp verdict.cpp
  USES dynamics
  PRIVATE Eigen3::Eigen)
# Optimising Eigen's eigensolver further takes longer than all the rest of the module, and gains little.
set_source_files_properties(equilibrium.cpp PROPERTIES COMPILE_OPTIONS -O1)
