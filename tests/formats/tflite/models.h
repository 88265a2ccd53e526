// Small .tflite models that are built in a test.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "api/model_state.h"
#include "formats/tflite/lower.h"
#include "graph/elements.h"

namespace assay::formats::tflite {

using Integers = std::vector<int64_t>;

inline Tensor quantized(DType dtype, Shape shape, float scale, int64_t zero_point = 0) {
  return {.dtype = dtype, .shape = std::move(shape), .quantization = {{scale}, {zero_point}}};
}

inline Tensor int8(Shape shape, float scale, int64_t zero_point = 0) {
  return quantized(DType::kInt8, std::move(shape), scale, zero_point);
}

inline Tensor plain(DType dtype, Shape shape) {
  return {.dtype = dtype, .shape = std::move(shape)};
}

inline assay::Tensor array(const Tensor& like, const Integers& values) {
  assay::Tensor result(like.dtype, like.shape);
  EXPECT_EQ(result.size(), std::ssize(values));
  for (int64_t i = 0; i < std::min(result.size(), std::ssize(values)); ++i) {
    graph::store_integer(like.dtype, result.bytes().data(), i, values[i]);
  }
  return result;
}

inline Integers integers(const assay::Tensor& tensor) {
  Integers values(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i)
    values[i] = graph::load_integer(tensor.dtype(), tensor.bytes().data(), i);
  return values;
}

inline Tensor holding(Tensor tensor, const Integers& values) {
  tensor.data = Bytes::copy_of(array(tensor, values).bytes());
  return tensor;
}

inline Tensor list(const Integers& values) {
  return holding(plain(DType::kInt32, {std::ssize(values)}), values);
}

/// The operands that are neither constants nor state are its inputs.
inline Model one_layer(const std::string& op, std::vector<Tensor> operands, const Tensor& output,
                       const Fields& options = {}) {
  const auto count = static_cast<int>(operands.size());
  Subgraph subgraph{.tensors = std::move(operands),
                    .operators = {{op, {}, {count}, options}},
                    .outputs = {count}};
  for (int i = 0; i < count; ++i) {
    subgraph.operators[0].inputs.push_back(i);
    if (!subgraph.tensors[i].data && !subgraph.tensors[i].is_variable) subgraph.inputs.push_back(i);
  }
  subgraph.tensors.push_back(output);
  return {{subgraph}};
}

inline assay::Model load(const Model& model, const Options& options = {}) {
  const auto source = [=](std::span<const Shape> shapes, WeightStore* store) {
    return lower(model, options, shapes, store);
  };
  return assay::Model(std::make_shared<api::ModelState>("model", source, options));
}

/// The first output, which both engines must agree on.
inline Integers run(const Model& model, const std::vector<Integers>& inputs,
                    Arithmetic arithmetic = Arithmetic::kTflm) {
  const Subgraph& main = model.subgraphs[0];
  std::vector<assay::Tensor> arrays;
  arrays.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    arrays.push_back(array(main.tensors[main.inputs[i]], inputs[i]));
  const std::vector<TensorView> views(arrays.begin(), arrays.end());
  const auto on = [&](Engine engine) {
    return integers(
        load(model, {.engine = engine, .arithmetic = arithmetic}).session().run(views)[0]);
  };
  Integers result = on(Engine::kReference);
  EXPECT_EQ(on(Engine::kFast), result);
  return result;
}

inline ::testing::AssertionResult mentions(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

}  // namespace assay::formats::tflite
