dynasweep_module(sweep
  SOURCES catalogue.cpp column_names.cpp execute.cpp job.cpp messages.cpp plan.cpp point_set.cpp records.cpp
    refinement.cpp rounds.cpp study.cpp task_id.cpp
  USES core dynamics)
