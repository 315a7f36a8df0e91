# These only read a study's few lines, so optimising them fully would lengthen the build and gain nothing.
set(light_sources
  sections/data.cpp
  sections/jobs.cpp
  sections/point_list.cpp
  sections/points.cpp
  sections/settings.cpp
  study_file.cpp
  sections/system.cpp
  table_files/layout.cpp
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
