find_package(OpenMP REQUIRED)
# conda-forge's build needs a newer C++ library than some systems have, so that comes along, and the
# program finds it when it starts.
assay_dependency(dnnl MINIMUM 3.13 CONDA onednn=3.13.4=omp* GITHUB uxlfoundation/oneDNN TAG v3.13.4
  WITH_RUNTIME NOT_SHIPPED OPTIONS ONEDNN_BUILD_EXAMPLES ONEDNN_BUILD_GRAPH ONEDNN_BUILD_TESTS)

add_executable(assay_onednn_benchmark main.cc peer.cc race.cc table.cc)
assay_configure(assay_onednn_benchmark)
target_link_libraries(assay_onednn_benchmark PRIVATE assay_tools DNNL::dnnl ${OpenMP_CXX_FLAGS})
target_link_options(assay_onednn_benchmark PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)
