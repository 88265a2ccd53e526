#include "formats/cmsis/layer_builder.h"

#include "base/fail.h"
#include "graph/elements.h"
#include "graph/tensor_type.h"

namespace assay::formats::cmsis {
namespace {

constexpr int64_t kLowestShift = -31;
constexpr int64_t kHighestShift = 30;

DType activation_type(const TestData& data, std::string_view array) {
  const DType dtype = data.dtype(array);
  if (dtype != DType::kInt8 && dtype != DType::kInt16) {
    fail<FileError>("{} must be int8_t or int16_t", data.where(array));
  }
  return dtype;
}

}  // namespace

int Restatement::feed(const TestData& data, std::string_view names, const Shape& shape,
                      int64_t zero_point, int64_t steps) {
  const Tensor all = data.array(names, {steps, graph::element_count(shape)});
  runs.resize(steps);
  for (int64_t step = 0; step < steps; ++step) {
    runs[step].emplace_back(
        TensorView{all.dtype(), shape, &all.bytes()[all.bytes().size() / steps * step]});
  }
  return model.input(all.dtype(), shape, zero_point);
}

void Restatement::expect(const TestData& data, std::string_view names, int tensor) {
  model.output(tensor);
  expected.push_back(data.array(names, model.shape(tensor)));
}

void LayerBuilder::add_input(std::string_view names, const Shape& shape, int64_t zero_point,
                             int64_t steps) {
  activation_type(data, names);
  op.inputs.push_back(feed(data, names, shape, zero_point, steps));
}

void LayerBuilder::add_constant(const Tensor& values, int64_t zero_point) {
  op.inputs.push_back(model.constant(values, zero_point));
}

void LayerBuilder::add_integers(const Shape& values, const Shape& shape) {
  op.inputs.push_back(model.integers(values, shape));
}

void LayerBuilder::add_bias(std::string_view names, int64_t channels) {
  if (data.has_array(names)) return add_constant(data.array(names, {channels}));
  // The int16 convolution rounds by the type of its bias, even if that is NULL.
  const std::optional<DType> dtype = data.declared_type(names);
  if (op.name == "CONV_2D" && dtype == DType::kInt32)
    return add_constant(Tensor(*dtype, {channels}));
  add_absent();
}

void LayerBuilder::add_state(DType dtype, const Shape& shape, int64_t zero_point, float scale) {
  op.inputs.push_back(model.state(dtype, shape, zero_point, scale));
}

void LayerBuilder::set_output(const Shape& shape, int64_t offset) {
  expect(data, kExpected,
         model.apply_with_offset(op, activation_type(data, kExpected), shape, offset));
}

int64_t LayerBuilder::zero_point(std::string_view names, std::string_view array) const {
  if (activation_type(data, array) == DType::kInt16 && !data.has_macro(names)) return 0;
  const DType dtype = data.dtype(array);
  return data.integer(names, graph::lowest_integer(dtype), graph::highest_integer(dtype));
}

int64_t LayerBuilder::negated_offset(std::string_view names, std::string_view array) const {
  if (activation_type(data, array) == DType::kInt16 && !data.has_macro(names)) return 0;
  const DType dtype = data.dtype(array);
  return -data.integer(names, -graph::highest_integer(dtype), -graph::lowest_integer(dtype));
}

void LayerBuilder::add_multiplier(std::string_view multiplier, std::string_view shift) {
  op.stated.multipliers.push_back(
      {static_cast<int32_t>(data.integer(multiplier, 0, INT32_MAX)),
       static_cast<int>(data.integer(shift, kLowestShift, kHighestShift))});
}

void LayerBuilder::add_output_multipliers(int64_t channels) {
  constexpr std::string_view kMultipliers = "output_mult output_multiplier";
  if (!data.has_array(kMultipliers) && !data.has_array("output_shift")) {
    return add_multiplier("OUTPUT_MULTIPLIER OUTPUT_MULT", "OUTPUT_SHIFT");
  }
  const std::vector<int64_t> fractions = data.elements(kMultipliers, channels, 0, INT32_MAX);
  const std::vector<int64_t> shifts =
      data.elements("output_shift", channels, kLowestShift, kHighestShift);
  for (int64_t i = 0; i < channels; ++i) {
    op.stated.multipliers.push_back(
        {static_cast<int32_t>(fractions[i]), static_cast<int>(shifts[i])});
  }
}

void LayerBuilder::clamp_output() {
  const DType dtype = activation_type(data, kExpected);
  const int64_t highest = graph::highest_integer(dtype), lowest = graph::lowest_integer(dtype);
  const int64_t min = data.integer("OUT_ACTIVATION_MIN ACTIVATION_MIN", INT32_MIN, highest);
  const int64_t max =
      data.integer("OUT_ACTIVATION_MAX ACTIVATION_MAX", std::max(min, lowest), INT32_MAX);
  op.stated.output_range = {std::max(min, lowest), std::min(max, highest)};
}

}  // namespace assay::formats::cmsis
