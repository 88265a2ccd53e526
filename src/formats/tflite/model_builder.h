// Restates another library's layers as a .tflite model, so that they share its lowering.
#pragma once

#include <vector>

#include "assay/options.h"
#include "formats/tflite/model.h"
#include "graph/graph.h"

namespace assay::formats::tflite {

/// Each method that adds a tensor returns its index. An integer tensor gets the scale 1, so the
/// operators on it must state their multipliers.
class ModelBuilder {
 public:
  int input(DType dtype, const Shape& shape, int64_t zero_point = 0);
  int constant(const TensorView& values, int64_t zero_point = 0);
  /// Sizes, axes or padding.
  int integers(const Shape& values, const Shape& shape);
  /// It starts at its zero point.
  int state(DType dtype, const Shape& shape, int64_t zero_point = 0, float scale = 1);

  /// Adds an operator with one result.
  int apply(OperatorEntry op, DType dtype, const Shape& shape, int64_t zero_point = 0);
  /// The same for one that adds any `offset` and then clamps to its stated range, as CMSIS-NN does.
  int apply_with_offset(OperatorEntry op, DType dtype, const Shape& shape, int64_t offset);
  int cast(int tensor, DType to);

  void output(int tensor);

  DType dtype(int tensor) const { return subgraph_.tensors[tensor].dtype; }
  Shape shape(int tensor) const { return subgraph_.tensors[tensor].shape; }

  /// Throws as tflite::lower does.
  graph::Graph lower(const Options& options) const;

 private:
  int add_tensor(DType dtype, const Shape& shape, int64_t zero_point);

  Subgraph subgraph_;
};

}  // namespace assay::formats::tflite
