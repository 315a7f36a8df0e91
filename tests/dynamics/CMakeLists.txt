dynasweep_test(dynamics SOURCES dynamics_test.cpp USES dynamics)
dynasweep_test(property SOURCES property_test.cpp taylor_test.cpp USES chaos)

find_package(nlohmann_json 3.9 REQUIRED)
dynasweep_test(hard_equations SOURCES hard_equations_test.cpp LIBRARIES nlohmann_json::nlohmann_json LABEL program)
