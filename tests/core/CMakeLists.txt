dynasweep_test(core SOURCES core_test.cpp USES core)
