// The rules for a Rewriter. None changes an integer result.
#pragma once

#include "passes/rewriter.h"

namespace assay::passes {

/// A CLAMP to the whole range of its type, or a SLICE, PAD, TILE or CONCAT that adds and removes
/// nothing, is its input.
graph::ValueId drop_no_op(Rewriter& rewriter, const graph::Node& node);

/// A SLICE of a SLICE is one.
graph::ValueId merge_slices(Rewriter& rewriter, const graph::Node& node);

/// A TRANSPOSE of a TRANSPOSE is one, and one that moves no data is a RESHAPE.
graph::ValueId merge_transposes(Rewriter& rewriter, const graph::Node& node);

/// An element-wise operator goes before the TRANSPOSE of its inputs, which may then meet another.
graph::ValueId sink_transposes(Rewriter& rewriter, const graph::Node& node);

/// A convolution does the PAD before it, if that pads with its zero point.
graph::ValueId merge_pad_into_convolution(Rewriter& rewriter, const graph::Node& node);

/// A MATMUL that broadcasts, other than one right-hand matrix to all, is one of TILEs.
graph::ValueId tile_matmul_operands(Rewriter& rewriter, const graph::Node& node);

/// Element-wise operators that make an int8 from one other int8 are a TABLE.
graph::ValueId tabulate(Rewriter& rewriter, const graph::Node& node);

/// A DETECTION_POSTPROCESS reads the int8 from which its scores rise, with a table of them.
graph::ValueId detect_on_bytes(Rewriter& rewriter, const graph::Node& node);

/// Pools, reductions and resizes of float16 and bfloat16 are done in float32, between CASTs.
graph::ValueId widen_narrow_floats(Rewriter& rewriter, const graph::Node& node);

/// REDUCE_ANY and REDUCE_ALL are the maximum and the minimum of int8s.
graph::ValueId reduce_booleans_as_integers(Rewriter& rewriter, const graph::Node& node);

}  // namespace assay::passes
