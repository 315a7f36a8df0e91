# These run once for a study, so optimising them fully would lengthen the build and gain nothing.
set(light_sources compiler.cpp model.cpp parser.cpp spelling.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(equations
  SOURCES
    ${light_sources}
    derivatives.cpp
    expansion.cpp
    graph.cpp
    interpreter.cpp
    native_code.cpp
    typed_system.cpp
  USES
    dynamics
  PRIVATE Boost::headers)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h)
  if(NOT XBYAK_INCLUDE_DIR)
    message(FATAL_ERROR "Xbyak was not found. It turns typed-in equations into machine code. "
                        "Install libxbyak-dev (Debian, Ubuntu) or xbyak (conda-forge).")
  endif()
  target_include_directories(dynasweep_equations SYSTEM PRIVATE ${XBYAK_INCLUDE_DIR})
  target_compile_definitions(dynasweep_equations PRIVATE DYNASWEEP_HAS_XBYAK)
endif()
