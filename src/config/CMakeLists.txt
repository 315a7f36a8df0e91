# These only read a study's few lines, so optimising them fully would lengthen the build and gain nothing.
set(light_sources
  sections/data.cpp
  sections/jobs.cpp
  sections/point_list.cpp
  sections/points.cpp
  sections/settings.cpp
  study_file.cpp
  sections/system.cpp
  table_files/dates.cpp
  table_files/layout.cpp
  table_files/time_columns.cpp
  text_file.cpp
  yaml/syntax.cpp
  yaml/tree.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(config
  SOURCES
    ${light_sources}
    sections/axis.cpp
    table_files/even_times.cpp
    table_files/table.cpp
    table_files/scanner.cpp
  USES
    equations
    sweep
  PRIVATE yaml-cpp::yaml-cpp Boost::headers)

find_path(DATE_INCLUDE_DIR date/date.h)
if(NOT DATE_INCLUDE_DIR)
  message(FATAL_ERROR "Howard Hinnant's date library was not found. It reads the dates of measured series. "
                      "Install libhowardhinnant-date-dev (Debian, Ubuntu) or howardhinnant_date (conda-forge).")
endif()
target_include_directories(dynasweep_config SYSTEM PRIVATE ${DATE_INCLUDE_DIR})
