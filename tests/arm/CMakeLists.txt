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

# Only the files that Highway compiles for each instruction set differ between the programs.
file(GLOB_RECURSE shared CONFIGURE_DEPENDS
  ${root}/src/base/*.cc ${root}/src/kernels/*.cc ${root}/tests/kernels/*.cc)
foreach(source IN LISTS shared)
  file(STRINGS ${source} depends_on_target REGEX "<hwy/(foreach_target|targets).h>")
  if(depends_on_target)
    list(APPEND per_target ${source})
  endif()
endforeach()
list(REMOVE_ITEM shared ${per_target})
add_library(shared OBJECT ${shared}
  ${GTEST_SOURCES}/src/gtest-all.cc ${GTEST_SOURCES}/src/gtest_main.cc)

# program(<name> <GCC's architecture> <definition>)
function(program name architecture definition)
  add_executable(${name} ${per_target} highway_library.cc)
  target_compile_options(${name} PRIVATE -O3 -fno-tree-slp-vectorize -march=${architecture})
  target_compile_definitions(${name} PRIVATE ${definition})
  target_link_libraries(${name} PRIVATE shared -static)
endfunction()

# The first chooses at run time, as an ordinary build does. GCC 12 cannot so choose dot products.
include(${root}/cmake/InstructionSets.cmake)
program(any_arm armv8-a ${ASSAY_DISPATCH_DEFINITION})
program(dot_products armv8.2-a+dotprod+crypto HWY_COMPILE_ONLY_STATIC)

# emulate(<Highway's target> <program> <QEMU's CPU>)
function(emulate target program cpu)
  add_test(NAME ${target} COMMAND qemu-aarch64 -cpu ${cpu} $<TARGET_FILE:${program}> --gtest_brief=1)
  set_tests_properties(${target} PROPERTIES ENVIRONMENT ASSAY_EXPECTED_TARGET=${target})
endfunction()

enable_testing()
emulate(NEON_WITHOUT_AES any_arm cortex-a53)
emulate(NEON dot_products cortex-a76)
emulate(SVE any_arm max,sve512=on)
