# The kernel tests, cross-built once for each of Arm's instruction sets. It is a project of its own
# since it needs no library for that CPU: only headers, and GoogleTest's sources. See .ci/arm.
cmake_minimum_required(VERSION 3.25)
project(assay_arm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
find_path(HWY_HEADERS hwy/highway.h REQUIRED)
find_path(FMT_HEADERS fmt/format.h REQUIRED)
find_path(GTEST_SOURCES src/gtest-all.cc PATHS /usr/src/googletest/googletest REQUIRED)

include_directories(${root}/include ${root}/src ${root}/tests)
include_directories(SYSTEM ${HWY_HEADERS} ${FMT_HEADERS} ${GTEST_SOURCES} ${GTEST_SOURCES}/include)
add_compile_definitions(HWY_COMPILE_ONLY_STATIC HWY_HEADER_ONLY FMT_HEADER_ONLY)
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

enable_testing()

# emulate(<name> <GCC's architecture> <QEMU's CPU> <Highway's target>)
function(emulate name architecture cpu target)
  add_executable(${name} ${per_target} highway_library.cc)
  target_compile_options(${name} PRIVATE -O3 -march=${architecture})
  target_compile_definitions(${name} PRIVATE ASSAY_EXPECTED_TARGET=${target})
  target_link_libraries(${name} PRIVATE shared -static)
  add_test(NAME ${name} COMMAND qemu-aarch64 -cpu ${cpu} $<TARGET_FILE:${name}> --gtest_brief=1)
endfunction()

emulate(neon armv8-a cortex-a53 HWY_NEON_WITHOUT_AES)
emulate(neon_dot armv8.2-a+dotprod+crypto cortex-a76 HWY_NEON)
emulate(sve_512 armv8.2-a+sve max,sve512=on HWY_SVE)
