dynasweep_test(equations SOURCES equations_test.cpp USES equations)
