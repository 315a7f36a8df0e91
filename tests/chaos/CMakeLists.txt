dynasweep_test(chaos SOURCES chaos_test.cpp USES chaos)
dynasweep_test(regime_job SOURCES regime_job_test.cpp LABEL program)
target_include_directories(chaos_test PRIVATE ${PROJECT_SOURCE_DIR}/src)

find_package(nlohmann_json 3.9 REQUIRED)
dynasweep_test(verdicts SOURCES verdicts_test.cpp LIBRARIES nlohmann_json::nlohmann_json LABEL program)
