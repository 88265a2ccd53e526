#include "formats/cmsis/float_builder.h"

#include "base/fail.h"
#include "graph/elements.h"

namespace assay::formats::cmsis {
namespace {

DType float_type(const TestData& data, std::string_view array) {
  const DType dtype = data.dtype(array);
  if (!is_float(dtype))
    fail<FileError>("{} must be of floats, as the output is", data.where(array));
  return dtype;
}

}  // namespace

Tensor FloatBuilder::widened(std::string_view names, const Shape& shape) const {
  const DType dtype = float_type(data, names);
  const Tensor stored = data.array(names, shape);
  Tensor wide(DType::kFloat32, shape);
  for (int64_t i = 0; i < wide.size(); ++i) {
    wide.values<float>()[i] = static_cast<float>(graph::load_real(dtype, stored.bytes().data(), i));
  }
  return wide;
}

int FloatBuilder::input(std::string_view names, const Shape& shape, int64_t steps) {
  float_type(data, names);
  return model.cast(feed(data, names, shape, 0, steps), DType::kFloat32);
}

int FloatBuilder::constant(std::string_view names, const Shape& shape) {
  return model.constant(widened(names, shape));
}

int FloatBuilder::number(double value) {
  Tensor scalar(DType::kFloat32, {1});
  graph::store_real(DType::kFloat32, scalar.bytes().data(), 0, value);
  return model.constant(scalar);
}

int FloatBuilder::bias(std::string_view names, int64_t channels) {
  const auto says = [&](std::string_view macro, int64_t value) {
    return data.has_macro(macro) && data.integer(macro, 0, 1) == value;
  };
  if (!data.has_array(names) || says("USE_NULL_BIAS", 1) || says("HAS_BIAS", 0))
    return tflite::kAbsent;
  return constant(names, {channels});
}

int FloatBuilder::apply(tflite::OperatorEntry op, const Shape& shape) {
  return model.apply(std::move(op), DType::kFloat32, shape);
}

int FloatBuilder::map(tflite::OperatorEntry op) {
  const Shape shape = model.shape(op.inputs[0]);
  return apply(std::move(op), shape);
}

int FloatBuilder::clamp(int tensor, std::string_view bounds) {
  const int raised = map({"MAXIMUM", {tensor, number(data.real(fmt::format("{}_MIN", bounds)))}});
  return map({"MINIMUM", {raised, number(data.real(fmt::format("{}_MAX", bounds)))}});
}

void FloatBuilder::output(int tensor, std::string_view names) {
  expect(data, names, model.cast(tensor, float_type(data, names)));
}

}  // namespace assay::formats::cmsis
