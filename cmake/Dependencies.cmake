# Provides the C++ libraries: what find_package finds; else conda-forge's build, installed into the
# build folder; else the sources, through FetchContent.
include(FetchContent)

find_package(Threads REQUIRED)
find_program(ASSAY_CONDA NAMES micromamba mamba conda)

# The licences of the libraries that this build fetched, for an install or a wheel to carry.
set(ASSAY_LICENSES ${PROJECT_BINARY_DIR}/licenses)
file(MAKE_DIRECTORY ${ASSAY_LICENSES})

# assay_dependency(<package> MINIMUM <version> CONDA <name=version> GITHUB <owner/name> TAG <tag>
#                  [WITH_RUNTIME] [NOT_SHIPPED]
#                  [OPTIONS <switches to turn off in a build from source>...])
function(assay_dependency package)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WITH_RUNTIME;NOT_SHIPPED" "MINIMUM;CONDA;GITHUB;TAG" "OPTIONS")
  set(prefix ${PROJECT_BINARY_DIR}/dependencies/${package})
  find_package(${package} ${arg_MINIMUM} CONFIG QUIET GLOBAL HINTS ${prefix})

  if(NOT ${package}_FOUND AND ASSAY_CONDA)
    message(STATUS "Installing ${arg_CONDA} from conda-forge")
    if(NOT arg_WITH_RUNTIME)
      set(isolation --no-deps)  # Keeps the system's C++ library.
    endif()
    execute_process(COMMAND ${ASSAY_CONDA} create --yes --quiet ${isolation} --prefix ${prefix}
                            --override-channels --channel conda-forge ${arg_CONDA})
    find_package(${package} ${arg_MINIMUM} CONFIG QUIET GLOBAL HINTS ${prefix})
  endif()

  if(NOT ${package}_FOUND)
    message(STATUS "Building ${arg_GITHUB} ${arg_TAG} from source")
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    foreach(switch IN LISTS arg_OPTIONS)
      set(${switch} OFF CACHE BOOL "" FORCE)
    endforeach()
    FetchContent_Declare(${package} SYSTEM
      URL https://github.com/${arg_GITHUB}/archive/refs/tags/${arg_TAG}.tar.gz)
    FetchContent_MakeAvailable(${package})
    string(TOLOWER ${package} name)
    file(GLOB licenses ${${name}_SOURCE_DIR}/LICENSE*)
  endif()

  # conda leaves a package's licences in its cache.
  file(GLOB records ${prefix}/conda-meta/*.json)
  foreach(record IN LISTS records)
    file(READ ${record} record)
    string(JSON cached ERROR_VARIABLE absent GET "${record}" extracted_package_dir)
    file(GLOB licenses ${cached}/info/licenses/*)
  endforeach()
  if(NOT arg_NOT_SHIPPED)
    file(COPY ${licenses} DESTINATION ${ASSAY_LICENSES}/${package})
  endif()
endfunction()

assay_dependency(hwy MINIMUM 1.4.0 CONDA libhwy=1.4.0 GITHUB google/highway TAG 1.4.0
  OPTIONS HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_INSTALL HWY_ENABLE_TESTS)
assay_dependency(flatbuffers MINIMUM 25.12.19 CONDA flatbuffers=25.12.19
  GITHUB google/flatbuffers TAG v25.12.19
  OPTIONS FLATBUFFERS_BUILD_FLATC FLATBUFFERS_BUILD_TESTS FLATBUFFERS_INSTALL)
assay_dependency(fmt MINIMUM 11 CONDA fmt=12.2.0 GITHUB fmtlib/fmt TAG 12.2.0 OPTIONS FMT_INSTALL)
assay_dependency(nlohmann_json MINIMUM 3.11 CONDA nlohmann_json=3.12.0
  GITHUB nlohmann/json TAG v3.12.0)
assay_dependency(CLI11 MINIMUM 2.7.2 CONDA cli11=2.7.2 GITHUB CLIUtils/CLI11 TAG v2.7.2)
assay_dependency(reproc MINIMUM 14.2.4 CONDA reproc=14.2.8.post0 GITHUB DaanDeMeyer/reproc TAG v14.2.5
  OPTIONS REPROC_INSTALL)
if(ASSAY_BUILD_TESTS)
  # Later builds from conda-forge need a newer C++ library than GCC 12 has.
  assay_dependency(GTest MINIMUM 1.12 CONDA gtest=1.14.0 GITHUB google/googletest TAG v1.14.0
    NOT_SHIPPED OPTIONS BUILD_GMOCK INSTALL_GTEST)
endif()

# These two name their targets without a namespace when built from source.
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
if(NOT TARGET flatbuffers::flatbuffers)
  add_library(flatbuffers::flatbuffers ALIAS flatbuffers)
endif()
