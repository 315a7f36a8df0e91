# These run once for a study, so optimising them fully would lengthen the build and gain nothing.
set(light_sources compiler.cpp model.cpp parser.cpp spelling.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(equations
  SOURCES
    ${light_sources}
    derivatives.cpp
    graph.cpp
    machine.cpp
    typed_system.cpp
  USES
    dynamics
  PRIVATE Boost::headers)
