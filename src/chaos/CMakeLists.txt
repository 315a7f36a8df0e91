dynasweep_module(chaos
  SOURCES event_watch.cpp orbit_history.cpp orbit_meter.cpp regime.cpp return_watch.cpp spectrum.cpp step_curve.cpp trace.cpp verdict.cpp
  USES dynamics)
