# Settings shared by everything that Assay compiles.
function(assay_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${ASSAY_GENERATED})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Float results must not depend on which products the compiler chooses to fuse.
  target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off
    # GCC 12 reports std::string concatenation under -Wrestrict (its bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-psabi>
    # Rows of the operator table name only the fields that differ from the defaults.
    -Wno-missing-field-initializers
    $<$<BOOL:${ASSAY_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Parsing the standard library and fmt is most of the time that a small file takes to compile.
# assay_precompile(<targets>... [HEADERS <more>...]) does it once for targets with the same flags.
function(assay_precompile first)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS")
  if(CMAKE_CXX_COMPILER_LAUNCHER)
    return()  # Compiler caches cannot store what is built this way.
  endif()
  target_precompile_headers(${first} PRIVATE <algorithm> <array> <cmath> <functional> <map> <memory>
    <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/ranges.h> ${arg_HEADERS})
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endforeach()
endfunction()

# assay_layer(<folder> <libraries>...) builds src/<folder> as the library assay_<folder>.
function(assay_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  add_library(assay_${folder} STATIC ${sources})
  assay_configure(assay_${folder})
  target_link_libraries(assay_${folder} PUBLIC ${ARGN})
endfunction()
