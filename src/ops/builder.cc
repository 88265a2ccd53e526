#include "ops/builder.h"

#include "base/fail.h"
#include "ops/validate.h"

namespace assay::ops {

using graph::ValueId;

void Builder::begin_layer(graph::Layer layer) {
  layer.subgraph = subgraph_;
  layer_ = static_cast<int>(graph_.layers.size());
  graph_.layers.push_back(std::move(layer));
}

void Builder::name(ValueId value, const std::string& name) {
  graph_.values[value].origin = std::make_shared<TensorInfo>(
      TensorInfo{.name = name, .index = value, .dtype = dtype(value), .shape = shape(value)});
}

ValueId Builder::input(const std::string& name, DType dtype, const Shape& shape) {
  const ValueId value = graph_.add({.type = {dtype, shape}});
  this->name(value, name);
  graph_.subgraphs[subgraph_].inputs.push_back(value);
  return value;
}

void Builder::output(const std::string& name, ValueId value) {
  if (!graph_.values[value].origin) this->name(value, name);
  graph_.subgraphs[subgraph_].outputs.push_back(value);
}

ValueId Builder::constant(DType dtype, Shape shape, Bytes data) {
  graph::TensorType type{dtype, std::move(shape)};
  if (data.size() != type.bytes()) {
    fail<GraphError>("a constant of {} must have {} bytes, but has {}", to_string(type),
                     type.bytes(), data.size());
  }
  data = data.aligned(size_of(dtype));
  return graph_.add({.type = std::move(type), .data = std::move(data)});
}

ValueId Builder::constant(const TensorView& tensor) {
  const std::span bytes(static_cast<const std::byte*>(tensor.data),
                        graph::byte_count(tensor.dtype, tensor.shape));
  return constant(tensor.dtype, {tensor.shape.begin(), tensor.shape.end()}, Bytes::copy_of(bytes));
}

ValueId Builder::integers(DType dtype, std::span<const int64_t> values) {
  Tensor tensor(dtype, {std::ssize(values)});
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    graph::store_integer(dtype, tensor.bytes().data(), i, values[i]);
  }
  return constant(tensor);
}

ValueId Builder::integer(DType dtype, int64_t value, int rank) {
  if (is_float(dtype)) return real(dtype, static_cast<double>(value), rank);
  Tensor tensor(dtype, Shape(rank, 1));
  graph::store_integer(dtype, tensor.bytes().data(), 0, value);
  return constant(tensor);
}

ValueId Builder::real(DType dtype, double value, int rank) {
  Tensor tensor(dtype, Shape(rank, 1));
  graph::store_real(dtype, tensor.bytes().data(), 0, value);
  return constant(tensor);
}

ValueId Builder::add(Op op, std::vector<ValueId> inputs, DType dtype,
                     graph::Attributes attributes) {
  const ValueId output = result(dtype);
  add({op, std::move(inputs), {output}, std::move(attributes)});
  return output;
}

void Builder::add(graph::Node node) {
  validate_node(graph_, node, Level::kNone, findings_);
  add_unchecked(std::move(node));
}

void Builder::add_unchecked(graph::Node node) {
  node.layer = layer_;
  graph_.subgraphs[subgraph_].nodes.push_back(std::move(node));
}

ValueId Builder::result(DType dtype) { return graph_.add({.type = {dtype}, .ranked = false}); }

ValueId Builder::reshape(ValueId value, const Shape& shape) {
  if (type(value).shape == shape) return value;
  return add(Op::kReshape, {value, shape_operand(shape)}, dtype(value));
}

ValueId Builder::cast(ValueId value, DType dtype) {
  return this->dtype(value) == dtype ? value : add(Op::kCast, {value}, dtype);
}

ValueId Builder::transpose(ValueId value, const std::vector<int64_t>& permutation) {
  return add(Op::kTranspose, {value}, dtype(value), {{attr::kPerms, permutation}});
}

ValueId Builder::slice(ValueId value, const Shape& start, const Shape& size) {
  return add(Op::kSlice, {value, shape_operand(start), shape_operand(size)}, dtype(value));
}

ValueId Builder::rescale(ValueId value, DType dtype, const RescaleSpec& spec) {
  std::vector<int64_t> multipliers;
  std::vector<int64_t> shifts;
  for (const Scale& scale : spec.scales) {
    multipliers.push_back(scale.multiplier);
    shifts.push_back(scale.shift);
  }
  const bool twice = spec.rounding == Rounding::kDouble;
  return add(
      Op::kRescale,
      {value, integers(spec.scale32 ? DType::kInt32 : DType::kInt16, multipliers),
       integers(DType::kInt8, shifts), integer(this->dtype(value), spec.input_zp),
       integer(dtype, spec.output_zp)},
      dtype,
      {{attr::kScale32, spec.scale32},
       {attr::kRoundingMode, twice ? RoundingMode::kDoubleRound : RoundingMode::kSingleRound},
       {attr::kPerChannel, spec.scales.size() != 1},
       {attr::kInputUnsigned, spec.input_unsigned},
       {attr::kOutputUnsigned, spec.output_unsigned}});
}

ValueId Builder::clamp(ValueId value, double lowest, double highest) {
  const auto bound = [&](double number) -> graph::AttributeValue {
    if (is_float(dtype(value))) return number;
    return static_cast<int64_t>(number);
  };
  return add(Op::kClamp, {value}, dtype(value),
             {{attr::kMinVal, bound(lowest)},
              {attr::kMaxVal, bound(highest)},
              {attr::kNanMode, NanMode::kPropagate}});
}

}  // namespace assay::ops
