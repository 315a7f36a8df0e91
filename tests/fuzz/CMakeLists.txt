# Use a build folder of its own, and build only the fuzzers:
#   cmake -S . -B build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DDYNASWEEP_FUZZ=ON
#   cmake --build build-fuzz --target fuzz_formula fuzz_study fuzz_table
#   build-fuzz/tests/fuzz/fuzz_study -max_total_time=60 -dict=tests/fuzz/words.dict NEW_CORPUS configs
option(DYNASWEEP_FUZZ "Build the libFuzzer programs for the parsers; needs clang" OFF)
if(NOT DYNASWEEP_FUZZ)
  return()
endif()

set(sanitizers -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
foreach(module IN ITEMS core equations config)
  target_compile_options(dynasweep_${module} PRIVATE ${sanitizers} -fsanitize=fuzzer-no-link)
endforeach()

foreach(parser IN ITEMS formula study table)
  add_executable(fuzz_${parser} fuzz_${parser}.cpp)
  target_compile_options(fuzz_${parser} PRIVATE ${sanitizers})
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(fuzz_${parser} PRIVATE dynasweep_config)
endforeach()
