dynasweep_test(search SOURCES search_test.cpp USES optim)
dynasweep_test(least_squares SOURCES least_squares_test.cpp USES optim)
