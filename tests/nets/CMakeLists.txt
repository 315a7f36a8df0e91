dynasweep_test(lenn SOURCES lenn_test.cpp USES nets)
dynasweep_test(lenn_job SOURCES lenn_job_test.cpp LABEL program)
