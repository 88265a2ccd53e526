#include "formats/tflite/model_builder.h"

#include <fmt/format.h>

#include "formats/tflite/lower.h"

namespace assay::formats::tflite {

int ModelBuilder::add_tensor(DType dtype, const Shape& shape, int64_t zero_point) {
  const int index = static_cast<int>(subgraph_.tensors.size());
  Tensor& tensor =
      subgraph_.tensors.emplace_back(Tensor{fmt::format("tensor {}", index), dtype, shape});
  if (!is_float(dtype)) tensor.quantization = {{1}, {zero_point}};
  return index;
}

int ModelBuilder::input(DType dtype, const Shape& shape, int64_t zero_point) {
  return subgraph_.inputs.emplace_back(add_tensor(dtype, shape, zero_point));
}

int ModelBuilder::constant(const TensorView& values, int64_t zero_point) {
  const int index =
      add_tensor(values.dtype, {values.shape.begin(), values.shape.end()}, zero_point);
  subgraph_.tensors[index].data = Bytes::copy_of(
      {static_cast<const std::byte*>(values.data), graph::byte_count(values.dtype, values.shape)});
  return index;
}

int ModelBuilder::integers(const Shape& values, const Shape& shape) {
  const std::vector<int32_t> narrow(values.begin(), values.end());
  const int index = constant({DType::kInt32, shape, narrow.data()});
  subgraph_.tensors[index].quantization = {};
  return index;
}

int ModelBuilder::state(DType dtype, const Shape& shape, int64_t zero_point, float scale) {
  const int index = add_tensor(dtype, shape, zero_point);
  subgraph_.tensors[index].is_variable = true;
  if (!is_float(dtype)) subgraph_.tensors[index].quantization.scales = {scale};
  return index;
}

int ModelBuilder::apply(OperatorEntry op, DType dtype, const Shape& shape, int64_t zero_point) {
  op.outputs = {add_tensor(dtype, shape, zero_point)};
  return subgraph_.operators.emplace_back(std::move(op)).outputs[0];
}

int ModelBuilder::apply_with_offset(OperatorEntry op, DType dtype, const Shape& shape,
                                    int64_t offset) {
  // A zero point must fit its type. The clamp keeps the values within the narrower one.
  const bool fits = dtype != DType::kInt8 || (offset >= INT8_MIN && offset <= INT8_MAX);
  return cast(apply(std::move(op), fits ? dtype : DType::kInt16, shape, offset), dtype);
}

int ModelBuilder::cast(int tensor, DType to) {
  return dtype(tensor) == to ? tensor : apply({"CAST", {tensor}}, to, shape(tensor));
}

void ModelBuilder::output(int tensor) { subgraph_.outputs.push_back(tensor); }

graph::Graph ModelBuilder::lower(const Options& options) const {
  return tflite::lower({.subgraphs = {subgraph_}}, options);
}

}  // namespace assay::formats::tflite
