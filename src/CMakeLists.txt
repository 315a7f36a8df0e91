# Only headers, and private, so the installed package does not ask for it.
find_package(nlohmann_json 3.9 REQUIRED)

foreach(module IN ITEMS core equations dynamics chaos optim nets sweep config archive cluster report cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${module}/CMakeLists.txt)
    add_subdirectory(${module})
  endif()
endforeach()
