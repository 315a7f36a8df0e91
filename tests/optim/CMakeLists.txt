dynasweep_test(search SOURCES search_test.cpp USES optim)
