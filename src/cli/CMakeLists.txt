find_package(CLI11 REQUIRED)

dynasweep_module(cli
  SOURCES
    assessment.cpp
    check.cpp
    command_line.cpp
    commands.cpp
    escaped_starts.cpp
    export.cpp
    list.cpp
    merge.cpp
    outputs.cpp
    plot.cpp
    predict.cpp
    progress_display.cpp
    report.cpp
    run.cpp
    status.cpp
    submit.cpp
    table.cpp
  USES
    report
    archive
    cluster
    config
    jobs
  PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
# Parsing arguments takes no time, and optimising CLI11 takes long.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_library(dynasweep::dynasweep ALIAS dynasweep_cli)

add_executable(dynasweep main.cpp)
target_link_libraries(dynasweep PRIVATE dynasweep_cli)
set_target_properties(dynasweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
dynasweep_warnings(dynasweep)
