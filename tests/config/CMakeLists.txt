dynasweep_test(config SOURCES study_test.cpp table_test.cpp USES config jobs)
