add_executable(assay_cmsis_nn_benchmark main.cc layers.cc)
assay_configure(assay_cmsis_nn_benchmark)
target_link_libraries(assay_cmsis_nn_benchmark PRIVATE assay_cases ${CMAKE_DL_LIBS})
# It opens Assay's library as it opens the peer's, since the two have the same names.
add_dependencies(assay_cmsis_nn_benchmark assay_cmsis_nn)
target_compile_definitions(assay_cmsis_nn_benchmark PRIVATE
  ASSAY_CMSIS_NN_LIBRARY="$<TARGET_FILE:assay_cmsis_nn>")
