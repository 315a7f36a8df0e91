dynasweep_module(jobs
  SOURCES
    builtin.cpp
    integration_settings.cpp
  USES
    sweep
)
