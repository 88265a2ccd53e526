#pragma once

#include "formats/benchdnn/operands.h"
#include "formats/benchdnn/problem.h"
#include "graph/graph.h"

namespace assay::formats::benchdnn {

/// The graph of a problem. What benchdnn fills in at run time is an input; the weights, the bias,
/// and scales and zero points for each channel are constants from `draw`.
///
/// Throws UnsupportedError with the reason if the problem is to be skipped.
graph::Graph lower(const Problem& problem, Draw draw);

}  // namespace assay::formats::benchdnn
