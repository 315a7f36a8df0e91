dynasweep_test(sweep SOURCES refinement_test.cpp sweep_test.cpp USES sweep)
