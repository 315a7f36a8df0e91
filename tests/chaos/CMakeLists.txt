dynasweep_test(chaos SOURCES chaos_test.cpp USES chaos)
dynasweep_test(regime_job SOURCES regime_job_test.cpp LABEL program)
target_include_directories(chaos_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
