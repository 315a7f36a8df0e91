dynasweep_module(report
  SOURCES
    csv.cpp
    export.cpp
    filter.cpp
    job_group.cpp
    selection.cpp
  USES
    core
  PRIVATE Boost::headers)
