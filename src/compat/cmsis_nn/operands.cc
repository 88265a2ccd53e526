#include "compat/cmsis_nn/operands.h"

#include <algorithm>

#include "formats/tensors/packing.h"
#include "graph/elements.h"

namespace assay::cmsis_nn {
namespace {

int64_t zero_point_of(int32_t offset, Bits bits) {
  const int64_t zero_point = -int64_t{offset}, half = int64_t{1} << (std::max(bits, 8) - 1);
  require(zero_point >= -half && zero_point < half, "an offset must be {} to {}, but is {}",
          1 - half, half, offset);
  return zero_point;
}

}  // namespace

DType type_of(Bits bits) {
  using enum DType;
  return bits == 4 ? kInt4 : bits == 8 ? kInt8 : bits == 16 ? kInt16 : bits == 32 ? kInt32 : kInt64;
}

Constant optional_array(const void* data, int64_t count, Bits bits) {
  if (data == nullptr) return {};
  return {static_cast<const std::byte*>(data), static_cast<size_t>((count * bits + 7) / 8)};
}

Constant array(const void* data, int64_t count, Bits bits, std::string_view what) {
  return optional_array(given(data, what), count, bits);
}

Shape shape_of(const cmsis_nn_dims& dims, std::string_view what) {
  count_of(what, {dims.n, dims.h, dims.w, dims.c});
  return {dims.n, dims.h, dims.w, dims.c};
}

int add_input(ModelBuilder& model, Bits bits, const Shape& shape, int32_t offset) {
  return model.input(type_of(bits), shape, zero_point_of(offset, bits));
}

int add_constant(ModelBuilder& model, Constant values, Bits bits, const Shape& shape,
                 int32_t offset) {
  if (values.empty()) return kAbsent;
  const Bytes elements =
      formats::unpack(type_of(bits), graph::element_count(shape), Bytes::copy_of(values));
  return model.constant({type_of(bits), shape, elements.data()},
                        offset == 0 ? 0 : zero_point_of(offset, bits));
}

Multiplier multiplier_of(int32_t multiplier, int32_t shift) {
  require(multiplier >= 0, "a multiplier must not be negative, but is {}", multiplier);
  require(shift >= -31 && shift <= 30, "a shift must be -31 to 30, but is {}", shift);
  return {multiplier, shift};
}

std::vector<Multiplier> multipliers_of(Constant multipliers, Constant shifts) {
  std::vector<Multiplier> all(multipliers.size() / sizeof(int32_t));
  for (size_t i = 0; i < all.size(); ++i) {
    all[i] = multiplier_of(reinterpret_cast<const int32_t*>(multipliers.data())[i],
                           reinterpret_cast<const int32_t*>(shifts.data())[i]);
  }
  return all;
}

formats::tflite::Range range_of(const cmsis_nn_activation& range, Bits bits) {
  const int64_t lowest = std::max<int64_t>(range.min, graph::lowest_integer(type_of(bits)));
  const int64_t highest = std::min<int64_t>(range.max, graph::highest_integer(type_of(bits)));
  require(lowest <= highest, "no int{} lies in the activation's range of {} to {}", bits, range.min,
          range.max);
  return {lowest, highest};
}

graph::Graph finish_with(ModelBuilder& model, OperatorEntry op, const Finish& finish,
                         const Shape& shape) {
  op.stated.output_range = range_of(finish.range, finish.bits);
  return graph_of(
      model, model.apply_with_offset(std::move(op), type_of(finish.bits), shape, finish.offset));
}

graph::Graph graph_of(ModelBuilder& model, int result) {
  model.output(result);
  graph::Graph graph = model.lower(options());
  // The caller's memory has room for only what its arguments state.
  const Shape& shape = graph.values[graph.main().outputs[0]].type.shape;
  require(shape == model.shape(result), "the result has the shape {}, but the output {}",
          graph::to_string(shape), graph::to_string(model.shape(result)));
  return graph;
}

}  // namespace assay::cmsis_nn
