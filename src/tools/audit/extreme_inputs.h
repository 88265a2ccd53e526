#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"
#include "ops/interval.h"

namespace assay::tools {

/// A few sets of inputs of a checked graph that drive an element of `target` far from 0, the most
/// promising first. Each input stays within its `bounds`.
std::vector<std::vector<Tensor>> extreme_inputs(const graph::Graph& graph,
                                                std::span<const ops::Interval> bounds,
                                                graph::ValueId target);

}  // namespace assay::tools
