dynasweep_test(lenn SOURCES lenn_test.cpp USES nets)
dynasweep_test(lenn_job SOURCES lenn_job_test.cpp LABEL program)
dynasweep_test(ffnn SOURCES ffnn_test.cpp USES nets)
dynasweep_test(ffnn_job SOURCES ffnn_job_test.cpp LABEL program)
