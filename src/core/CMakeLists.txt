find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# The commit is looked up at every build, and build_info.cpp rewritten only when it has changed.
set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(dynasweep_build_info
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info} -DVERSION=${PROJECT_VERSION}
          "-DBUILD=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>, -march=${DYNASWEEP_ARCH}"
          -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake
  BYPRODUCTS ${build_info} VERBATIM)

dynasweep_module(core
  SOURCES error.cpp frame.cpp hash.cpp pack_math.cpp schema.cpp settings.cpp text.cpp value.cpp ${build_info}
  PUBLIC fmt::fmt Boost::headers)
target_include_directories(dynasweep_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
add_dependencies(dynasweep_core dynasweep_build_info)

# The C library offers its vector functions only under -ffast-math. The file does no arithmetic of its own.
set_source_files_properties(pack_math.cpp PROPERTIES COMPILE_OPTIONS
  "-O3;-ffast-math;-fopenmp-simd;$<$<CXX_COMPILER_ID:Clang>:-fveclib=libmvec;-Wno-pass-failed>")
