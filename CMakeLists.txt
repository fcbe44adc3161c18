cmake_minimum_required(VERSION 3.25)
project(posecast VERSION 0.1.0 LANGUAGES C CXX)

option(POSECAST_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(sdk)
add_subdirectory(server)
add_subdirectory(client_samples)
if(POSECAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
