#include "formats/tflite/layer.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "formats/tflite/builds.h"
#include "formats/tflite/scope.h"
#include "graph/elements.h"

namespace assay::formats::tflite {
namespace {

std::string_view oracle_name(Oracle oracle) {
  return oracle == Oracle::kTflm ? "TFLite Micro" : "LiteRT";
}

}  // namespace

LayerLowering::LayerLowering(Scope& scope, const OperatorEntry& op, size_t position,
                             StatedParameters& derived)
    : scope_(scope),
      op_(op),
      position_(position),
      derived_(derived),
      oracle_(scope.context().options().arithmetic == Arithmetic::kLitert ? Oracle::kLitert
                                                                          : Oracle::kTflm) {}

ops::Builder& LayerLowering::builder() const { return scope_.builder(); }

int LayerLowering::input_index(size_t input) const {
  expect(has_input(input), "its input {} is missing", input);
  return op_.inputs[input];
}

int LayerLowering::output_index(size_t output) const {
  expect(output < op_.outputs.size(), "its output {} is missing", output);
  return op_.outputs[output];
}

Input LayerLowering::input(size_t input) const {
  const int index = input_index(input);
  return {Encoding(scope_.tensor(index)), scope_.working(index)};
}

std::optional<Input> LayerLowering::optional_input(size_t input) const {
  if (!has_input(input)) return std::nullopt;
  return this->input(input);
}

std::optional<Expr> LayerLowering::optional_value(size_t input) const {
  if (!has_input(input)) return std::nullopt;
  return this->input(input).value;
}

std::vector<Expr> LayerLowering::input_values() const {
  std::vector<Expr> values = {input(0).value};
  for (size_t i = 1; i < op_.inputs.size(); ++i) values.push_back(input(i).value);
  return values;
}

bool LayerLowering::is_known(size_t input) const {
  return static_cast<bool>(this->input(input).value.data());
}

// TFLite Micro has no other. One with an unknown dimension cannot be right for it either.
bool LayerLowering::takes_declared_shape(size_t input) const {
  return !is_known(input) && oracle_ == Oracle::kTflm &&
         !graph::has_unknown_dimension(output().tensor().signature);
}

Bytes LayerLowering::values(size_t input) const {
  return scope_.values(scope_.bits(input_index(input)).id());
}

std::vector<int64_t> LayerLowering::integers(size_t input, int64_t count) const {
  const Input list = this->input(input);
  const std::string name = quote(list.tensor().name);

  expect(!is_float(list.dtype()), "tensor {} must hold integers, but is {}", name,
         name_of(list.dtype()));
  expect(count == kUnknownDimension || list.value.size() == count,
         "tensor {} must have {} elements, but has {}", name, count, list.value.size());
  const Bytes data = this->values(input);
  std::vector<int64_t> values(list.value.size());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    // No shape gets beyond this, and sums of a few such values cannot overflow.
    constexpr int64_t kBound = int64_t{1} << 60;
    values[i] = std::clamp(graph::load_integer(list.file_dtype(), data.data(), i), -kBound, kBound);
  }
  return values;
}

Encoding LayerLowering::output(size_t output) const {
  return Encoding(scope_.tensor(output_index(output)));
}

void LayerLowering::set_output(const Expr& value, size_t output) const {
  scope_.set_working(output_index(output), value);
}

Expr LayerLowering::result() const { return scope_.bits(output_index(0)); }

int64_t LayerLowering::option(std::string_view name, int64_t absent) const {
  return op_.options.find(name) != nullptr ? op_.options.integer(name) : absent;
}

float LayerLowering::real_option(std::string_view name) const {
  const auto value =
      op_.options.find(name) != nullptr ? static_cast<float>(op_.options.real(name)) : 0;
  expect(std::isfinite(value), "{} must be a finite number, but is {}", name, value);
  return value;
}

std::vector<int64_t> LayerLowering::list_option(std::string_view name) const {
  return op_.options.find(name) != nullptr ? op_.options.integers(name) : std::vector<int64_t>();
}

Activation LayerLowering::activation() const {
  return static_cast<Activation>(option("fused_activation_function"));
}

Arithmetic LayerLowering::arithmetic() const { return scope_.context().options().arithmetic; }

bool LayerLowering::has(Quirk quirk) const {
  const bool found = std::ranges::any_of(departures(), [&](const Departure& departure) {
    return departure.quirk == quirk && applies(departure, *this);
  });
  if (found && quirk != Quirk::kFloat32Multipliers) derived_.has_quirk = true;
  return found;
}

Rounding LayerLowering::rounding() const {
  return arithmetic() == Arithmetic::kSingleRounding ? Rounding::kSingle : Rounding::kDouble;
}

void LayerLowering::refused_by(Oracle oracle, std::string_view what) {
  const bool was_chosen = (arithmetic() == Arithmetic::kLitert) == (oracle == Oracle::kLitert);
  if (oracle != oracle_ || !was_chosen) return;
  oracle_ = oracle == Oracle::kTflm ? Oracle::kLitert : Oracle::kTflm;
  scope_.context().graph().has_oracle = false;
  warn(fmt::format("{} has no result for {}, so Assay gives {}'s", oracle_name(oracle), what,
                   oracle_name(oracle_)));
}

void LayerLowering::refused_by_both(std::string_view what) const {
  scope_.context().graph().has_oracle = false;
  values_refused_by_both(what);
}

void LayerLowering::values_refused_by_both(std::string_view what) const {
  warn(fmt::format(
      "neither TFLite Micro nor LiteRT has a result for {}, so Assay rounds the float64 one",
      what));
}

void LayerLowering::follows_fault(std::string_view fault) const {
  warn(fmt::format("{} {}, and Assay gives the same inaccurate result", oracle_name(oracle_),
                   fault));
}

void LayerLowering::warn(const std::string& message) const {
  scope_.context().graph().faults.push_back({static_cast<int>(position_), message});
}

void LayerLowering::check_size(const Shape& shape) const {
  scope_.context().check_size(DType::kInt32, shape);
}

void expect_rank(const Input& input, int lowest, int highest) {
  const int rank = input.value.rank();
  expect(rank >= lowest && rank <= highest, "tensor {} must have rank {}, but has shape {}",
         quote(input.tensor().name),
         lowest == highest ? std::to_string(lowest) : fmt::format("{} to {}", lowest, highest),
         graph::to_string(input.value.shape()));
}

void expect_same_type(const Encoding& a, const Encoding& b) {
  expect(a.file_dtype() == b.file_dtype(),
         "tensors {} and {} must have the same type, but are {} and {}", quote(a.tensor().name),
         quote(b.tensor().name), name_of(a.file_dtype()), name_of(b.file_dtype()));
}

}  // namespace assay::formats::tflite
