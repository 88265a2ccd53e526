# The kernel tests, cross-built for Arm. It is a project of its own since it needs no library for
# that CPU: only headers, and GoogleTest's sources. See .ci/arm.
cmake_minimum_required(VERSION 3.25)
project(assay_arm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
find_path(HWY_HEADERS hwy/highway.h REQUIRED)
find_path(FMT_HEADERS fmt/format.h REQUIRED)
find_path(GTEST_SOURCES src/gtest-all.cc PATHS /usr/src/googletest/googletest REQUIRED)

include_directories(${root}/include ${root}/src ${root}/tests)
include_directories(SYSTEM ${HWY_HEADERS} ${FMT_HEADERS} ${GTEST_SOURCES} ${GTEST_SOURCES}/include)
add_compile_definitions(HWY_HEADER_ONLY FMT_HEADER_ONLY)
add_compile_options(-O1 -ffp-contract=off -Wno-psabi)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${root}/src/kernels/*.cc)
add_library(assay_kernels OBJECT ${kernels})
target_compile_options(assay_kernels PRIVATE -O3 -fno-tree-slp-vectorize)
set_source_files_properties(${root}/src/kernels/conv/output/finish.cc PROPERTIES
  COMPILE_OPTIONS -fno-ivopts)
set(ASSAY_GENERATED ${PROJECT_BINARY_DIR})
include(${root}/cmake/InstructionSets.cmake)

file(GLOB_RECURSE others CONFIGURE_DEPENDS ${root}/src/base/*.cc ${root}/tests/kernels/*.cc)
add_executable(kernels_test ${others} highway_library.cc
  ${GTEST_SOURCES}/src/gtest-all.cc ${GTEST_SOURCES}/src/gtest_main.cc)
target_link_libraries(kernels_test PRIVATE assay_kernels -static)

# emulate(<the target that must be chosen> <QEMU's CPU>)
function(emulate target cpu)
  add_test(NAME ${target} COMMAND qemu-aarch64 -cpu ${cpu} $<TARGET_FILE:kernels_test> --gtest_brief=1)
  set_tests_properties(${target} PROPERTIES ENVIRONMENT ASSAY_EXPECTED_TARGET=${target})
endfunction()

enable_testing()
emulate(NEON_WITHOUT_AES cortex-a53)
emulate(NEON_DOT cortex-a76)
emulate(SVE max,sve512=on)
