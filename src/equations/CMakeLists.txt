# These run once for a study, so optimising them fully would lengthen the build and gain nothing.
set(light_sources
  code/allocation.cpp
  code/compiler.cpp
  code/issue_order.cpp
  code/slots.cpp
  flow.cpp
  graph/cancelling_sums.cpp
  graph/ceilings.cpp
  graph/expander.cpp
  graph/factoring.cpp
  graph/laurent.cpp
  graph/linear_form.cpp
  graph/singularities.cpp
  graph/structure.cpp
  graph/switches.cpp
  graph/taylor_series.cpp
  model.cpp
  symbol.cpp
  system.cpp
  taylor_forms.cpp
  text/parser.cpp
  text/spelling.cpp
  text/typed_system.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(equations
  SOURCES
    ${light_sources}
    code/expansion.cpp
    code/interpreter.cpp
    code/native_code.cpp
    field.cpp
    graph/derivatives.cpp
    graph/extended_program.cpp
    graph/graph.cpp
  USES core
  PRIVATE Boost::headers Threads::Threads)
target_include_directories(dynasweep_equations PRIVATE .)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h)
  if(NOT XBYAK_INCLUDE_DIR)
    message(FATAL_ERROR "Xbyak was not found. It turns typed-in equations into machine code. "
                        "Install libxbyak-dev (Debian, Ubuntu) or xbyak (conda-forge).")
  endif()
  target_include_directories(dynasweep_equations SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
  target_compile_definitions(dynasweep_equations PRIVATE DYNASWEEP_HAS_XBYAK)
endif()
