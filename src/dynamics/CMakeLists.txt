dynasweep_module(dynamics SOURCES system.cpp USES core)
