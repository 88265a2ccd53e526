#pragma once

#include <span>

#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::formats::tosa {

/// Resolves the names of a document and upgrades its operators. The other arguments are as for
/// ParsedModel::lower.
graph::Graph lower(const Document& document, std::span<const Shape> input_shapes = {},
                   WeightStore* store = nullptr);

}  // namespace assay::formats::tosa
