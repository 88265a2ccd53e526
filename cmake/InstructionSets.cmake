# Each instruction set costs a compilation of every kernel. These add nothing that kernels use.
set(x86 "HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2")
set(arm "HWY_NEON|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
target_compile_definitions(assay_kernels PUBLIC "HWY_DISABLED_TARGETS=(${x86}|${arm})")

# The second copy of the loops that multiply integers. See src/kernels/dot_products.h.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  set(base HWY_AVX2)
elseif(LINUX AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(base HWY_NEON_WITHOUT_AES)
else()
  return()
endif()
target_compile_definitions(assay_kernels PUBLIC ASSAY_DOT_PRODUCT_BASE=${base})

set(ASSAY_AVX_VNNI NATIVE CACHE STRING
  "For tests on a CPU without AVX-VNNI: TWIN uses AVX-512VL's encoding, and EMULATED plain AVX2")
set_source_files_properties(kernels/target.cc PROPERTIES
  COMPILE_DEFINITIONS ASSAY_AVX_VNNI_${ASSAY_AVX_VNNI})
foreach(loops multiply slide_pairs slide_quads)
  set(copy ${ASSAY_GENERATED}/${loops}_with_dot_products.cc)
  file(CONFIGURE OUTPUT ${copy} CONTENT "#define ASSAY_ADDS_DOT_PRODUCTS true
#define ASSAY_AVX_VNNI_${ASSAY_AVX_VNNI}
#define HWY_BASELINE_TARGETS ${base}
#define HWY_COMPILE_ONLY_STATIC
#include \"kernels/conv/loops/${loops}.cc\"
")
  target_sources(assay_kernels PRIVATE ${copy})
endforeach()
