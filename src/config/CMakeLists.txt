dynasweep_module(config
  SOURCES
    axis.cpp
    jobs_section.cpp
    point_list.cpp
    points_section.cpp
    settings_section.cpp
    study_file.cpp
    subject_section.cpp
    text_file.cpp
    yaml_syntax.cpp
    yaml_tree.cpp
  USES
    sweep
  PRIVATE yaml-cpp::yaml-cpp)
# These only read a study's few lines, so optimising them would lengthen the build and gain nothing.
set_source_files_properties(
  jobs_section.cpp points_section.cpp settings_section.cpp study_file.cpp subject_section.cpp yaml_syntax.cpp
  yaml_tree.cpp
  PROPERTIES COMPILE_OPTIONS -O1)
