#pragma once

#include <span>

#include "assay/options.h"
#include "formats/tflite/model.h"
#include "graph/graph.h"

namespace assay::formats::tflite {

/// The graph that computes what the oracle of `options.arithmetic` does on `model`.
/// `input_shapes` is as for read_model. Throws one UnsupportedError that lists every layer whose
/// operator Assay lacks, and GraphError on a layer that makes no sense.
graph::Graph lower(const Model& model, const Options& options,
                   std::span<const Shape> input_shapes = {});

/// The operators of the main subgraph, each stating the parameters that lowering derives for it.
std::vector<Operator> with_stated_parameters(const Model& model, const Options& options,
                                             std::span<const Shape> input_shapes);

}  // namespace assay::formats::tflite
