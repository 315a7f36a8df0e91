dynasweep_test(project SOURCES project_test.cpp LABEL program)
target_compile_definitions(project_test PRIVATE
  CMAKE="${CMAKE_COMMAND}" BUILD_DIR="${PROJECT_BINARY_DIR}" COMPILER="${CMAKE_CXX_COMPILER}")
dynasweep_test(report_names SOURCES report_names_test.cpp USES jobs)

dynasweep_test(results SOURCES pins_test.cpp released_archives_test.cpp USES jobs LABEL program)
target_compile_definitions(results_test PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}")
