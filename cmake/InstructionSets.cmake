# Each instruction set costs a compilation of every kernel. These add nothing that kernels use.
set(x86 "HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2")
set(arm "HWY_NEON|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128")
set(ASSAY_DISPATCH_DEFINITION "HWY_DISABLED_TARGETS=(${x86}|${arm})")
