# Coverage of the kernels would steer the fuzzer little and slow it much.
foreach(layer base graph ops formats passes fusion runtime backends api cases tools)
  target_compile_options(assay_${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(assay_fuzz ${sources})
assay_configure(assay_fuzz)
target_include_directories(assay_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(assay_fuzz PRIVATE assay_tools GTest::gtest -fsanitize=fuzzer)
