dynasweep_test(dynamics SOURCES dynamics_test.cpp USES dynamics)
