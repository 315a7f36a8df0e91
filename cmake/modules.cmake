# What every translation unit needs, the library's users included: the SIMD width is part of the ABI.
add_library(dynasweep_options INTERFACE)
set_target_properties(dynasweep_options PROPERTIES EXPORT_NAME options)
target_compile_features(dynasweep_options INTERFACE cxx_std_20)
target_compile_options(dynasweep_options INTERFACE -march=${DYNASWEEP_ARCH} -ffp-contract=fast -fno-math-errno)
target_compile_definitions(dynasweep_options INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_include_directories(dynasweep_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# A project that fetches this one and names no build type would otherwise be slower by a factor of 50.
target_compile_options(dynasweep_options INTERFACE $<$<CONFIG:>:-O3>)

# With -march=native, a program that uses the library could be compiled on another kind of machine.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=${DYNASWEEP_ARCH} -dM -E -x c++ /dev/null OUTPUT_VARIABLE macros)
if(macros MATCHES "__AVX512F__")
  set(pack_width 8)
elseif(macros MATCHES "__AVX__")
  set(pack_width 4)
else()
  set(pack_width 2)
endif()
target_compile_definitions(dynasweep_options INTERFACE $<INSTALL_INTERFACE:DYNASWEEP_LIBRARY_PACK_WIDTH=${pack_width}>)

function(dynasweep_warnings target)
  # GCC 12 reports false uninitialised values and overlaps inside its AVX-512 and string headers.
  # Clang takes `a & b ? x : y`, which is how SIMD masks select, for a slip.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized;-Wno-restrict>"
    $<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-conditional-parentheses>
    -Wno-missing-field-initializers $<$<BOOL:${DYNASWEEP_WERROR}>:-Werror>)
endfunction()

# dynasweep_module(NAME SOURCES file... [USES module...] [PUBLIC library...] [PRIVATE library...])
function(dynasweep_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;USES;PUBLIC;PRIVATE")
  list(TRANSFORM module_USES PREPEND dynasweep_)
  add_library(dynasweep_${name} STATIC ${module_SOURCES})
  set_target_properties(dynasweep_${name} PROPERTIES EXPORT_NAME ${name} OPTIMIZE_DEPENDENCIES ON)
  target_link_libraries(dynasweep_${name}
    PUBLIC dynasweep_options ${module_USES} ${module_PUBLIC} PRIVATE ${module_PRIVATE})
  # Without a build type, compile as Release does. With -O3 alone, GCC 12 reports false overflows inside fmt.
  target_compile_definitions(dynasweep_${name} PRIVATE $<$<CONFIG:>:NDEBUG>)
  # A private header is included by its path under src/, and only by its own module.
  target_include_directories(dynasweep_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  dynasweep_warnings(dynasweep_${name})
  set_property(GLOBAL APPEND PROPERTY DYNASWEEP_MODULES dynasweep_${name})
endfunction()
