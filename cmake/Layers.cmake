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
  # Compiler caches cannot store what is built this way. And targets that share a header wait for
  # the first one, even if the header is turned off.
  if(CMAKE_CXX_COMPILER_LAUNCHER OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  target_precompile_headers(${first} PRIVATE <algorithm> <array> <cmath> <functional> <map> <memory>
    <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/ranges.h> ${arg_HEADERS})
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endforeach()
endfunction()

# Most of the rest goes on templates that every file instantiates again. assay_unite(<target>)
# compiles each folder's files as one, so their private names must differ. A file with flags of its
# own stays apart, as does one that Highway includes once for each instruction set.
function(assay_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASSAY_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes_itself REGEX "^#define HWY_TARGET_INCLUDE")
    if(NOT includes_itself)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# assay_layer(<folder> <libraries>...) builds src/<folder> as the library assay_<folder>.
function(assay_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  add_library(assay_${folder} STATIC ${sources})
  assay_configure(assay_${folder})
  assay_unite(assay_${folder})
  if(ASSAY_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # In a folder compiled as one, GCC would else stop inlining early, and loading would be slower.
    target_compile_options(assay_${folder} PRIVATE --param=inline-unit-growth=200)
  endif()
  target_link_libraries(assay_${folder} PUBLIC ${ARGN})
endfunction()
