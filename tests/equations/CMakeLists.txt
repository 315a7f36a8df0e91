dynasweep_test(equations SOURCES equations_test.cpp singularities_test.cpp USES equations)
dynasweep_test(typed_studies SOURCES typed_studies_test.cpp LABEL program)
