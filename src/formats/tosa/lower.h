#pragma once

#include <span>

#include "formats/tosa/document.h"
#include "graph/graph.h"

namespace assay::formats::tosa {

/// Resolves the names of a document and upgrades its operators. `input_shapes` is as in read_model.
graph::Graph lower(const Document& document, std::span<const Shape> input_shapes);

}  // namespace assay::formats::tosa
