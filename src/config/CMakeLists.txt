# These only read a study's few lines, so optimising them fully would lengthen the build and gain nothing.
set(light_sources
  data_section.cpp
  jobs_section.cpp
  point_list.cpp
  points_section.cpp
  settings_section.cpp
  study_file.cpp
  system_section.cpp
  table_layout.cpp
  text_file.cpp
  yaml_syntax.cpp
  yaml_tree.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(config
  SOURCES
    ${light_sources}
    axis.cpp
    even_times.cpp
    table.cpp
    table_scanner.cpp
  USES
    equations
    sweep
  PRIVATE yaml-cpp::yaml-cpp Boost::headers)
