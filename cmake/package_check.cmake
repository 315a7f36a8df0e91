if(CPACK_GENERATOR STREQUAL DEB AND NOT CPACK_DYNASWEEP_ARCH STREQUAL x86-64-v3)
  message(FATAL_ERROR "This build has -march=${CPACK_DYNASWEEP_ARCH}, but the package must run on any x86-64-v3 "
                      "machine. Use scripts/package, or configure with -DDYNASWEEP_ARCH=x86-64-v3.")
endif()
