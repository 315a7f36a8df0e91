if(CPACK_GENERATOR STREQUAL DEB AND NOT CPACK_DYNASWEEP_ARCH MATCHES "^(x86-64-v3|armv8-a)$")
  message(FATAL_ERROR "This build has -march=${CPACK_DYNASWEEP_ARCH}, but the package must run on any x86-64-v3 "
                      "machine, or on any 64-bit Arm. Use scripts/package.")
endif()
