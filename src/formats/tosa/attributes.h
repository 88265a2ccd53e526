// Between the attributes of a file's operator and those of a node.
#pragma once

#include "formats/flat/fields.h"
#include "graph/graph.h"

namespace assay::formats::tosa {

/// Gives `node` those of `fields` that its operator declares, unless it has them already.
void take_attributes(const Fields& fields, graph::Node& node);

Fields fields_of(const graph::Attributes& attributes);

/// A 1.x file stores each bound of a CLAMP as the bytes of an element.
void decode_bounds(DType dtype, Fields& fields);
void encode_bounds(DType dtype, Fields& fields);

}  // namespace assay::formats::tosa
