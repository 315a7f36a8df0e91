dynasweep_module(dynamics
  SOURCES lane_integrator.cpp lane_stepper.cpp reference.cpp sampling.cpp side_steps.cpp system.cpp systems.cpp
  USES core)
