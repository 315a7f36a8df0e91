dynasweep_module(report
  SOURCES
    comparison_table.cpp
    csv.cpp
    escape.cpp
    export.cpp
    filter.cpp
    general_tables.cpp
    grouping.cpp
    job_group.cpp
    ranking.cpp
    selection.cpp
    solver_tables.cpp
    statistics.cpp
    table.cpp
    table_parts.cpp
    tabulate.cpp
  USES
    core
  PRIVATE Boost::headers)
# These only arrange text, where -O3 would double the build time and gain nothing.
set_source_files_properties(
  comparison_table.cpp escape.cpp export.cpp general_tables.cpp job_group.cpp ranking.cpp solver_tables.cpp
  table.cpp table_parts.cpp tabulate.cpp
  PROPERTIES COMPILE_OPTIONS -O1)
