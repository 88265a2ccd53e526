#pragma once

#include <string>
#include <vector>

#include "api/model_state.h"
#include "ops/builder.h"
#include "support/tensors.h"

namespace assay::testing {

/// A graph of one node. Its first `fed` operands are inputs, and the others constants.
struct OneNode {
  std::string op;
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
    builder.begin_layer({.name = "y", .op = op});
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
  return {{"pad", pad},
          {"out_pad", pad},
          {"stride", stride},
          {"dilation", dilation},
          {"acc_type", DType::kInt32}};
}

inline graph::Attributes pool(const Shape& kernel, const Shape& stride = {1, 1},
                              const Shape& pad = {0, 0, 0, 0}) {
  return {{"kernel", kernel},
          {"stride", stride},
          {"pad", pad},
          {"acc_type", DType::kInt32},
          {"nan_mode", "PROPAGATE"}};
}

inline graph::Attributes rescaling(bool scale32 = true, const char* rounding = "SINGLE_ROUND") {
  return {{"scale32", scale32}, {"rounding_mode", rounding}};
}

inline graph::Attributes along(int64_t axis, const char* nan_mode = "PROPAGATE") {
  return {{"axis", axis}, {"nan_mode", nan_mode}};
}

}  // namespace assay::testing
