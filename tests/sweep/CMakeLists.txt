dynasweep_test(sweep SOURCES sweep_test.cpp USES sweep)
