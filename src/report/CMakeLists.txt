# What passes over every row of an archive.
set(hot_sources
  csv.cpp
  filter.cpp
  grouping.cpp
  live_map.cpp
  map_figure.cpp
  selection.cpp
  statistics.cpp)
# What mostly arranges text, where -O3 would double the build time and gain nothing.
set(cold_sources
  comparison_table.cpp
  distribution_figures.cpp
  escape.cpp
  export.cpp
  figure.cpp
  figure_style.cpp
  files.cpp
  general_tables.cpp
  gnuplot.cpp
  html_report.cpp
  job_group.cpp
  map_layout.cpp
  methods.cpp
  model_figures.cpp
  orbit_figures.cpp
  plot.cpp
  ranking.cpp
  scene.cpp
  solver_tables.cpp
  table.cpp
  table_parts.cpp
  tabulate.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(report SOURCES ${hot_sources} ${cold_sources} USES core PRIVATE Boost::headers Threads::Threads)

# The report's template is compiled in, so that the program needs no files beside it.
foreach(part IN ITEMS html css js)
  file(READ page/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
endforeach()
configure_file(page/page.hpp.in page.hpp @ONLY)
target_include_directories(dynasweep_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
