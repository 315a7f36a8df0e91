# These run once for a study or an orbit, so optimising them fully would lengthen the build and gain nothing.
set(light_sources control/diagnosis.cpp)
set_source_files_properties(${light_sources} PROPERTIES COMPILE_OPTIONS -O1)

dynasweep_module(dynamics
  SOURCES
    ${light_sources}
    control/error_control.cpp
    control/lookout.cpp
    control/method_choice.cpp
    control/origins.cpp
    control/switchboard.cpp
    control/tangent_frame.cpp
    dense_output.cpp
    lane_integrator.cpp
    lanes.cpp
    reference.cpp
    sampling.cpp
    steppers/rosenbrock.cpp
    steppers/runge_kutta.cpp
    steppers/sparse_lu.cpp
    steppers/taylor.cpp
    stepping.cpp
    systems.cpp
  USES equations)
target_include_directories(dynasweep_dynamics PRIVATE .)

# These work on every pack in every step. In one unit they are inlined, and their packs stay in registers.
set_source_files_properties(
  control/error_control.cpp control/lookout.cpp control/method_choice.cpp control/tangent_frame.cpp lanes.cpp stepping.cpp
  PROPERTIES UNITY_GROUP step)
set_target_properties(dynasweep_dynamics PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
