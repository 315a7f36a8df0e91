# Each NAME.cpp here becomes the program bench/NAME in the build folder.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE dynasweep_cluster dynasweep_jobs Eigen3::Eigen Boost::headers)
  dynasweep_warnings(bench_${name})
endforeach()
