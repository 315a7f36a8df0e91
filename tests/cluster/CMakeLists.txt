dynasweep_test(scheduler SOURCES scheduler_test.cpp USES cluster)
dynasweep_test(run USES probe LABEL program SOURCES
  batch_script_test.cpp estimate_test.cpp events_test.cpp messages_test.cpp mishaps_test.cpp run_test.cpp
  size_test.cpp submit_test.cpp)
dynasweep_test(refine SOURCES refine_test.cpp USES probe LABEL program)
dynasweep_test(slurm SOURCES slurm_test.cpp USES probe LABEL full)
add_dependencies(refine_test probe_program)
add_dependencies(run_test probe_program)
add_dependencies(slurm_test probe_program)
