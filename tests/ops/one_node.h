#pragma once

#include <string>
#include <vector>

#include "api/model_state.h"
#include "ops/builder.h"
#include "support/tensors.h"

namespace assay::testing {

/// A graph of one node. Its first `fed` operands are inputs, and the others constants.
struct OneNode {
  Op op;
  std::vector<Tensor> operands;
  DType output;
  graph::Attributes attributes;
  size_t fed = 1;

  Tensor run(const Options& options = {}) const {
    graph::Graph graph;
    ops::Builder builder(graph);
    std::vector<graph::ValueId> ids;
    ids.reserve(operands.size());
    for (const Tensor& operand : operands) {
      ids.push_back(ids.size() < fed ? builder.input("x", operand.dtype(), operand.shape())
                                     : builder.constant(operand));
    }
    builder.begin_layer({.name = "y", .op = std::string(name_of(op))});
    const graph::ValueId result = builder.result(output);
    builder.add_unchecked({op, ids, {result}, attributes});
    builder.output("y", result);
    const std::vector<TensorView> views(operands.begin(), operands.end());
    return api::model_of("graph", graph, options).session().run(std::span(views).first(fed))[0];
  }
};

inline Tensor i8(const Values& values, const Shape& shape = {}) {
  return tensor_of(DType::kInt8, values, shape);
}
inline Tensor i16(const Values& values, const Shape& shape = {}) {
  return tensor_of(DType::kInt16, values, shape);
}
inline Tensor i32(const Values& values, const Shape& shape = {}) {
  return tensor_of(DType::kInt32, values, shape);
}
inline Tensor f32(const Values& values, const Shape& shape = {}) {
  return tensor_of(DType::kFloat32, values, shape);
}
inline Tensor shape_of(const Values& values) { return tensor_of(DType::kShape, values); }

inline graph::Attributes convolution(const Shape& pad = {0, 0, 0, 0}, const Shape& stride = {1, 1},
                                     const Shape& dilation = {1, 1}) {
  return {{attr::kPad, pad},
          {attr::kOutPad, pad},
          {attr::kStride, stride},
          {attr::kDilation, dilation},
          {attr::kAccType, DType::kInt32}};
}

inline graph::Attributes pool(const Shape& kernel, const Shape& stride = {1, 1},
                              const Shape& pad = {0, 0, 0, 0}) {
  return {{attr::kKernel, kernel},
          {attr::kStride, stride},
          {attr::kPad, pad},
          {attr::kAccType, DType::kInt32},
          {attr::kNanMode, NanMode::kPropagate}};
}

inline graph::Attributes rescaling(bool scale32 = true,
                                   RoundingMode rounding = RoundingMode::kSingleRound) {
  return {{attr::kScale32, scale32}, {attr::kRoundingMode, rounding}};
}

inline graph::Attributes along(int64_t axis, NanMode nan_mode = NanMode::kPropagate) {
  return {{attr::kAxis, axis}, {attr::kNanMode, nan_mode}};
}

}  // namespace assay::testing
