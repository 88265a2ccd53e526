// Highway has no target for AVX2 with AVX-VNNI, nor for NEON with dot products but no bfloat16. So
// the build compiles the loops that multiply integers once more for the plain target, which it
// names in ASSAY_DOT_PRODUCT_BASE. In that copy ASSAY_ADDS_DOT_PRODUCTS is true, and words-inl.h
// spells out the instructions.
#pragma once

#ifndef ASSAY_ADDS_DOT_PRODUCTS
#define ASSAY_ADDS_DOT_PRODUCTS false
#endif

/// Each copy defines `function<ASSAY_ADDS_DOT_PRODUCTS>`. This is the one for a kernel made now.
#ifdef ASSAY_DOT_PRODUCT_BASE
#define ASSAY_ACTIVE_COPY(function) (uses_added_dot_products() ? function<true> : function<false>)
#else
#define ASSAY_ACTIVE_COPY(function) function<false>
#endif

namespace assay::kernels {

bool uses_added_dot_products();

}  // namespace assay::kernels
