#include "formats/benchdnn/operands.h"

#include <algorithm>
#include <numeric>

#include "graph/elements.h"

namespace assay::formats::benchdnn {
namespace {

using graph::ValueId;
using Permutation = std::vector<int64_t>;

// How an operand lies in memory: the axes of its channels-last `shape`, in the order `axes`.
struct Storage {
  Shape shape;
  Permutation axes;

  bool is_channels_last() const { return std::is_sorted(axes.begin(), axes.end()); }

  Shape stored_shape() const {
    Shape stored;
    for (const int64_t axis : axes) stored.push_back(shape[axis]);
    return stored;
  }
};

Storage storage_of(const ProblemTensor& operand) {
  Storage storage{operand.shape, Permutation(operand.shape.size())};
  std::iota(storage.axes.begin(), storage.axes.end(), 0);
  if (operand.tag.is_any()) return storage;

  if (operand.groups != 0) {
    storage.shape[0] /= operand.groups;
    storage.shape.insert(storage.shape.begin(), operand.groups);
  }
  const int rank = static_cast<int>(storage.shape.size());
  const int64_t channel = operand.groups != 0 ? 2 : 1;
  storage.axes = operand.tag.order(rank);
  if (!operand.is_image) return storage;
  for (int64_t& axis : storage.axes) {
    if (axis >= channel) axis = axis == channel ? rank - 1 : axis - 1;
  }
  return storage;
}

void describe(graph::Graph& graph, ValueId value, const ProblemTensor& operand) {
  graph.values[value].origin = std::make_shared<TensorInfo>(
      TensorInfo{operand.name, value, operand.dtype, graph.values[value].type.shape});
}

}  // namespace

ValueId OperandBuilder::to_channels_last(const ProblemTensor& operand, ValueId stored) {
  const Storage storage = storage_of(operand);
  Permutation inverse(storage.axes.size());
  for (int64_t i = 0; i < std::ssize(inverse); ++i) inverse[storage.axes[i]] = i;
  return reshape(storage.is_channels_last() ? stored : transpose(stored, inverse), operand.shape);
}

ValueId OperandBuilder::add_input(const ProblemTensor& operand) {
  const ValueId stored =
      input(operand.name, graph::as_signed(operand.dtype), storage_of(operand).stored_shape());
  describe(graph(), stored, operand);
  return to_channels_last(operand, stored);
}

ValueId OperandBuilder::add_drawn(const ProblemTensor& operand) {
  const Tensor values = draw_(operand.dtype, storage_of(operand).stored_shape());
  return to_channels_last(
      operand, constant({graph::as_signed(operand.dtype), values.shape(), values.bytes().data()}));
}

void OperandBuilder::add_output(const ProblemTensor& operand, ValueId value) {
  const Storage storage = storage_of(operand);
  value = reshape(value, storage.shape);
  if (!storage.is_channels_last()) value = transpose(value, storage.axes);
  describe(graph(), value, operand);
  output(operand.name, value);
}

std::vector<double> OperandBuilder::draw_reals(int64_t count, double low, double high) const {
  const Tensor drawn = draw_(DType::kFloat32, {count});
  std::vector<double> values;
  for (const float value : drawn.values<float>()) {
    values.push_back(static_cast<float>(low + (high - low) * (value + 1.0) / 2));
  }
  return values;
}

ValueId OperandBuilder::channel_constant(DType dtype, const std::vector<double>& values, int rank) {
  Shape shape(rank, 1);
  shape.back() = std::ssize(values);
  return constant_of(dtype, values, shape);
}

ValueId OperandBuilder::constant_of(DType dtype, const std::vector<double>& values,
                                    const Shape& shape) {
  Tensor tensor(dtype, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (is_float(dtype)) {
      graph::store_real(dtype, tensor.bytes().data(), i, values[i]);
    } else {
      graph::store_integer(dtype, tensor.bytes().data(), i, static_cast<int64_t>(values[i]));
    }
  }
  return constant(tensor);
}

ValueId OperandBuilder::convert(ValueId value, DType from, DType to) {
  if (from == to) return value;
  if (from == DType::kUint8) return add(Op::kCast, {value}, to, {{attr::kInputUnsigned, true}});
  if (to != DType::kUint8) return cast(value, to);
  return cast(cast(clamp(value, 0, 255), DType::kInt32), DType::kInt8);
}

ValueId OperandBuilder::flip_sign(ValueId value) {
  return add(Op::kBitwiseXor, {value, integer(DType::kInt8, -128, type(value).rank())},
             DType::kInt8);
}

}  // namespace assay::formats::benchdnn
