dynasweep_test(project SOURCES project_test.cpp setup_test.cpp LABEL program)
# FetchContent compiles the whole library again.
dynasweep_test(released_example SOURCES released_example_test.cpp LABEL full TIMEOUT 1800)
dynasweep_test(report_names SOURCES report_names_test.cpp USES jobs)
dynasweep_test(results SOURCES pins_test.cpp released_archives_test.cpp USES jobs LABEL program)

foreach(test IN ITEMS project released_example results)
  target_compile_definitions(${test}_test PRIVATE
    CMAKE="${CMAKE_COMMAND}" BUILD_DIR="${PROJECT_BINARY_DIR}" COMPILER="${CMAKE_CXX_COMPILER}")
endforeach()
