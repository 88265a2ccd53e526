cmake_minimum_required(VERSION 3.25)
project(assay VERSION 0.1.0 LANGUAGES CXX)

option(ASSAY_BUILD_TESTS "Build the tests" OFF)
option(ASSAY_BUILD_PYTHON "Build the Python module" OFF)
option(ASSAY_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" $ENV{CI})
option(ASSAY_SINGLE_TARGET "Compile kernels only for the instruction set of CMAKE_CXX_FLAGS" OFF)

# Kernels ask for -O3 themselves; elsewhere it only lengthens the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
if(ASSAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
