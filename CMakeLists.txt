cmake_minimum_required(VERSION 3.25)
project(plimsoll VERSION 0.1.0 LANGUAGES CXX)

option(PLIMSOLL_BUILD_TESTS "Build the tests" ON)
option(PLIMSOLL_UNITS "Compile each sub-folder as one unit, and not file by file" ON)
set(PLIMSOLL_SANITIZE "" CACHE STRING "With Clang: address (with UBSan and the fuzzers) or thread")
option(PLIMSOLL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/sanitizers.cmake)
include(cmake/targets.cmake)

# Each folder may use only the ones before it.
add_subdirectory(estimator_core)
add_subdirectory(proto)
add_subdirectory(support)
add_subdirectory(kube)
add_subdirectory(server)
add_subdirectory(client)

include(cmake/package.cmake)

if(PLIMSOLL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
