#pragma once

#include <span>

#include "assay/options.h"
#include "formats/tflite/model.h"
#include "graph/graph.h"

namespace assay::formats::tflite {

/// The graph that computes what the oracle of `options.arithmetic` does on `model`.
/// The details of each layer are its OperatorEntry, stating the parameters that lowering derived.
/// The last three arguments are as for ParsedModel::lower. Throws one UnsupportedError that lists
/// every layer whose operator Assay lacks, and GraphError on a layer that makes no sense.
graph::Graph lower(const Model& model, const Options& options,
                   std::span<const Shape> input_shapes = {}, WeightStore* store = nullptr,
                   std::span<const std::string> answers = {});

/// As ParsedModel::outline.
graph::Graph outline(const Model& model);

}  // namespace assay::formats::tflite
