assay_layer(base fmt::fmt Threads::Threads)
assay_layer(graph assay_base)
assay_layer(ops assay_graph)
assay_layer(formats assay_ops flatbuffers::flatbuffers)
assay_layer(passes assay_ops)
assay_layer(fusion assay_passes)
assay_layer(kernels assay_base hwy::hwy)
assay_layer(runtime assay_ops hwy::hwy)
assay_layer(backends assay_fusion assay_kernels assay_runtime)
assay_layer(api assay_formats assay_backends)
add_library(assay::assay ALIAS assay_api)
target_compile_features(assay_api PUBLIC cxx_std_20)
assay_layer(cases assay_api nlohmann_json::nlohmann_json)
target_include_directories(assay_cases PUBLIC ${PROJECT_SOURCE_DIR})  # For runner/protocol.h.
assay_layer(tools assay_cases reproc)
assay_layer(cli assay_tools CLI11::CLI11)

assay_precompile(assay_base assay_graph assay_ops assay_formats assay_passes assay_fusion
  assay_runtime assay_backends assay_api assay_cases assay_tools)
assay_precompile(assay_cli HEADERS <CLI/CLI.hpp>)

add_executable(assay_program main.cc)
assay_configure(assay_program)
target_link_libraries(assay_program PRIVATE assay_cli)
set_target_properties(assay_program PROPERTIES OUTPUT_NAME assay)

# Parsing arguments takes no time, and optimizing CLI11 takes long.
target_compile_definitions(assay_cli PRIVATE CLI11_COMPILE)
target_compile_options(assay_cli PRIVATE -O0)

target_compile_options(assay_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # GCC 12 crashes in these passes on SVE vectors that lie in arrays, and on <arm_sve.h> after a
  # precompiled header.
  target_compile_options(assay_kernels PRIVATE -fno-tree-slp-vectorize)
  set_source_files_properties(kernels/conv/output/finish.cc PROPERTIES COMPILE_OPTIONS -fno-ivopts)
else()
  assay_precompile(assay_kernels)
endif()
# It reads all weights of a strict model, in loops that only -O3 makes vectors of.
set_source_files_properties(ops/families/sum_ranges.cc PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
if(ASSAY_SINGLE_TARGET)
  target_compile_definitions(assay_kernels PUBLIC HWY_COMPILE_ONLY_STATIC)
else()
  include(${PROJECT_SOURCE_DIR}/cmake/InstructionSets.cmake)
endif()

set_source_files_properties(api/version.cc PROPERTIES
  COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}")
