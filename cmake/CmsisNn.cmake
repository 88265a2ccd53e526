# The library assay::cmsis_nn, which has CMSIS-NN's C functions.
option(ASSAY_CMSIS_NN_SINGLE_ROUNDING "Round as CMSIS-NN does with CMSIS_NN_USE_SINGLE_ROUNDING"
  ${CMSIS_NN_USE_SINGLE_ROUNDING})

set(cmsis_nn_folder ${PROJECT_SOURCE_DIR}/src/compat/cmsis_nn)
file(GLOB sources CONFIGURE_DEPENDS ${cmsis_nn_folder}/*.cc)
list(REMOVE_ITEM sources ${cmsis_nn_folder}/rounding.cc)
add_library(assay_compat OBJECT ${sources})
assay_configure(assay_compat)
target_link_libraries(assay_compat PUBLIC assay_api)
assay_precompile(assay_compat)
assay_unite(assay_compat)

# assay_cmsis_nn_library(<target> <whether it rounds once>) holds all that it needs of Assay, and
# exports only the C functions.
function(assay_cmsis_nn_library target rounds_once)
  add_library(${target} SHARED ${cmsis_nn_folder}/rounding.cc $<TARGET_OBJECTS:assay_compat>)
  assay_configure(${target})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:assay_api>)
  target_compile_definitions(${target} PUBLIC $<$<BOOL:${rounds_once}>:CMSIS_NN_USE_SINGLE_ROUNDING>)
  # TFLite Micro includes the headers with the name of their folder.
  foreach(folder assay/cmsis_nn assay/cmsis_nn/Include)
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/${folder}>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${folder}>)
  endforeach()
  if(LINUX)
    target_link_options(${target} PRIVATE LINKER:--gc-sections
      LINKER:--version-script=${cmsis_nn_folder}/exports.map)
  endif()
endfunction()

assay_cmsis_nn_library(assay_cmsis_nn ${ASSAY_CMSIS_NN_SINGLE_ROUNDING})
add_library(assay::cmsis_nn ALIAS assay_cmsis_nn)
set_target_properties(assay_cmsis_nn PROPERTIES EXPORT_NAME cmsis_nn
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
