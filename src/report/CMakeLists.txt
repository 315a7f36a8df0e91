# What passes over every row of an archive.
set(hot_sources
  figures/map.cpp
  figures/map_classes.cpp
  figures/map_paint.cpp
  output/csv.cpp
  page/live_map.cpp
  selection/filter.cpp
  selection/grouping.cpp
  selection/selection.cpp
  tables/statistics.cpp)
# What mostly arranges text, where -O3 would double the build time and gain nothing.
set(cold_sources
  figures/distributions.cpp
  figures/figure.cpp
  figures/gnuplot.cpp
  figures/map_layout.cpp
  figures/plot.cpp
  figures/scene.cpp
  figures/style.cpp
  output/escape.cpp
  output/export.cpp
  output/files.cpp
  page/html_report.cpp
  page/methods.cpp
  selection/job_choice.cpp
  selection/job_group.cpp
  selection/limited_array.cpp
  selection/presentations.cpp
  tables/general_tables.cpp
  tables/grouped_table.cpp
  tables/table.cpp
  tables/tabulate.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(report SOURCES ${hot_sources} ${cold_sources} USES core sweep PRIVATE Boost::headers Threads::Threads
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The report's template is compiled in, so that the program needs no files beside it.
foreach(part IN ITEMS html css js)
  file(READ page/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
endforeach()
configure_file(page/page.hpp.in page.hpp @ONLY)
target_include_directories(dynasweep_report PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
