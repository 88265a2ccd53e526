// The runs that results are judged against, in the conventions of TOSA's conformance cases.
#pragma once

#include "assay/options.h"
#include "ops/call.h"

namespace assay::ops {

/// Runs a node's reference loop. With Floats::kBounds it writes, for an operator whose accuracy
/// depends on its inputs, the values from which its error bounds follow; it allocates to do so.
/// An INEXACT_ROUND gives its lowest allowed result with kPrecise, and its highest with kBounds.
void run_reference(const Call& call, Floats floats);

// What the rows of the operator table name as their `error_bound`.
void bound_convolution(const Call& call);
void bound_block_scaled_convolution(const Call& call);
void bound_matrix_product(const Call& call);
void bound_block_scaled_product(const Call& call);
void bound_sum(const Call& call);
void bound_gradient(const Call& call);
void bound_transform(const Call& call);
void bound_product(const Call& call);
void bound_exp(const Call& call);
void bound_log(const Call& call);
void bound_sigmoid(const Call& call);
void bound_tanh(const Call& call);
void bound_sin(const Call& call);
void bound_cos(const Call& call);
void bound_pow(const Call& call);
void bound_cast(const Call& call);
void bound_cast_from_blocks(const Call& call);

}  // namespace assay::ops
