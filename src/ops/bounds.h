// The runs that results are judged against, in the conventions of TOSA's conformance cases.
#pragma once

#include "assay/options.h"
#include "ops/call.h"

namespace assay::ops {

/// Runs a node's reference loop. With Floats::kBounds it writes, for an operator whose accuracy
/// depends on its inputs, the values from which its error bounds follow; it allocates to do so.
/// An INEXACT_ROUND gives its lowest allowed result with kPrecise, and its highest with kBounds.
void run_reference(const Call& call, Floats floats);

}  // namespace assay::ops
