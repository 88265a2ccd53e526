assay_layer(base fmt::fmt)
assay_layer(graph assay_base)
assay_layer(ops assay_graph)
assay_layer(formats assay_ops flatbuffers::flatbuffers)
assay_layer(kernels assay_base hwy::hwy)

target_compile_options(assay_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
if(ASSAY_SINGLE_TARGET)
  target_compile_definitions(assay_kernels PUBLIC HWY_COMPILE_ONLY_STATIC)
else()
  # Each instruction set costs a compilation of every kernel. These add nothing that kernels use.
  target_compile_definitions(assay_kernels PUBLIC
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
endif()
