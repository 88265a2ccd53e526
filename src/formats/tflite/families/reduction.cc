// Operators that combine the elements along axes, or those of several tensors.
#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"

namespace assay::formats::tflite {
namespace {

class ReducedAxes {
 public:
  explicit ReducedAxes(const LayerLowering& layer) {
    const Expr input = layer.input().value;
    std::vector<bool> is_reduced(input.rank());
    for (const int64_t axis : layer.integers(1)) {
      if (input.rank() > 0) is_reduced[input.axis(axis)] = true;
    }
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (axis == 0 || is_reduced[axis] != is_reduced[axis - 1]) {
        if (is_reduced[axis]) axes_.push_back(std::ssize(merged_));
        merged_.push_back(1);
      }
      merged_.back() *= input.dim(axis);
      if (is_reduced[axis]) count_ *= input.dim(axis);
      if (!is_reduced[axis]) result_.push_back(input.dim(axis));
      if (is_reduced[axis] && layer.option("keep_dims") != 0) result_.push_back(1);
    }
  }

  /// Of the elements that make one result.
  int64_t count() const { return count_; }

  /// The input with each run of axes that are reduced, or kept, as one.
  Expr merge(const Expr& input) const { return input.reshape(merged_); }

  Expr reduce(Op op, Expr merged) const {
    for (const int64_t axis : axes_) merged = merged.reduce(op, axis);
    return merged;
  }

  /// TOSA's REDUCE_PRODUCT takes no integers, so this multiplies halves.
  Expr multiply_integers(Expr merged) const {
    for (const int64_t axis : axes_) {
      while (merged.dim(axis) != 1) {
        const int64_t half = std::max<int64_t>((merged.dim(axis) + 1) / 2, 1);
        merged = merged.pad(axis, 0, 2 * half - merged.dim(axis), 1);
        merged = merged.slice(axis, 0, half) * merged.slice(axis, half, half);
      }
    }
    return merged;
  }

  Expr shape_result(const Expr& reduced) const { return reduced.reshape(result_); }

 private:
  Shape merged_;
  std::vector<int64_t> axes_;
  Shape result_;
  int64_t count_ = 1;
};

// The quotient keeps as many bits as it can, but is not normalized again.
Multiplier divided(Multiplier multiplier, int64_t count) {
  const int shift = std::min({static_cast<int>(std::bit_width(static_cast<uint64_t>(count))) - 1,
                              32, 31 + multiplier.exponent});
  return {static_cast<int32_t>((int64_t{multiplier.fraction} << shift) / count),
          multiplier.exponent - shift};
}

void lower_sum_or_mean(LayerLowering& layer) {
  const ReducedAxes reduction(layer);
  const Input input = layer.input().with(reduction.merge(layer.input().value));
  const int64_t divisor = layer.op().name == "MEAN" ? std::max<int64_t>(reduction.count(), 1) : 1;
  Expr result =
      reduction.reduce(Op::kReduceSum, input.is_quantized() ? centered(input) : input.value);
  if (input.is_quantized()) {
    const Multiplier multiplier = to_multiplier(double{input.scale()} / layer.output().scale());
    result = rescale(result, {divided(multiplier, divisor)}, layer.rounding(), layer.output());
  } else if (is_float(input.dtype())) {
    result = result * (1 / static_cast<double>(divisor));
  } else if (divisor > 1) {
    result = divide(result, result.like(static_cast<double>(divisor)));
  }
  layer.set_output(reduction.shape_result(result));
}

void lower_product(LayerLowering& layer) {
  const ReducedAxes reduction(layer);
  const Expr merged = reduction.merge(layer.input().value);
  if (bits_of(merged.dtype()) < 32)
    fail<UnsupportedError>("it does not take {}", name_of(merged.dtype()));
  layer.set_output(reduction.shape_result(is_float(merged.dtype())
                                              ? reduction.reduce(Op::kReduceProduct, merged)
                                              : reduction.multiply_integers(merged)));
}

// These have the same names in TOSA.
void lower_plain_reduction(LayerLowering& layer) {
  const ReducedAxes reduction(layer);
  layer.set_output(reduction.shape_result(
      reduction.reduce(layer.namesake(), reduction.merge(layer.input().value))));
}

void lower_position(LayerLowering& layer) {
  Expr values = layer.input().value;
  if (values.dtype() == DType::kBool) values = values.cast(DType::kInt8);
  if (layer.op().name == "ARG_MIN")
    values = is_float(values.dtype()) ? -values : values.apply(Op::kBitwiseNot);
  const bool needs_int64 = !is_float(values.dtype()) && bits_of(values.dtype()) > 16;
  const int axis = values.axis(layer.integers(1, 1)[0]);
  Expr positions = values.apply(Op::kArgmax, {}, needs_int64 ? DType::kInt64 : DType::kInt32,
                                {{attr::kAxis, int64_t{axis}}, {attr::kNanMode, NanMode::kIgnore}});
  // Nothing compares as better than a NaN at the start. Only LiteRT's general loop minds that.
  const bool keeps_first_nan =
      layer.oracle() == Oracle::kTflm || (axis == values.rank() - 1 && values.dim(axis) >= 4);
  if (is_float(values.dtype()) && values.size() > 0 && keeps_first_nan) {
    const Expr first = values.slice(axis, 0, 1).reshape(positions.shape());
    positions = select(equal(first, first), positions, positions.like(0));
  }
  layer.set_output(positions.cast(layer.output().dtype()));
}

// TFLite Micro sums int8 terms with this many fraction bits.
constexpr int kSumBits = 19;

Expr summand(const Input& input) {
  return input.is_quantized() ? centered(input, kSumBits) : input.value;
}

// Takes a sum of up to `count` summands to the layer's output.
void finish_sum(const LayerLowering& layer, const Expr& sum, int64_t count) {
  const Input input = layer.input();
  if (!input.is_quantized()) return layer.set_output(sum);
  if (input.dtype() != DType::kInt8)
    fail<UnsupportedError>("it does not take {}", name_of(input.dtype()));
  const int64_t zero_point = input.zero_point();
  if (zero_point != 0) layer.follows_fault("subtracts the input's zero point once too often");
  if ((128 + std::abs(zero_point)) * (count + 1) > 1 << (31 - kSumBits)) {
    layer.follows_fault("overflows on a sum beyond 4096 input steps");
  }
  const Multiplier multiplier =
      to_multiplier(std::ldexp(double{input.scale()}, -kSumBits) / layer.output().scale());
  layer.set_output(rescale(sum - std::ldexp(zero_point, kSumBits), {multiplier}, layer.rounding(),
                           layer.output()));
}

void lower_add_n(LayerLowering& layer) {
  const std::vector<Expr> terms = layer.input_values();
  Expr sum = summand(layer.input());
  for (size_t i = 1; i < terms.size(); ++i) sum = sum + summand(layer.input().with(terms[i]));
  finish_sum(layer, sum, std::ssize(terms));
}

// Each round doubles the number of terms that every position has summed.
void lower_cumsum(LayerLowering& layer) {
  Expr sums = summand(layer.input());
  const int axis = sums.axis(layer.integers(1, 1)[0]);
  const int64_t length = sums.dim(axis);
  const bool reverse = layer.option("reverse") != 0;
  const auto delayed = [&](int64_t steps) {
    return sums.slice(axis, reverse ? steps : 0, length - steps)
        .pad(axis, reverse ? 0 : steps, reverse ? steps : 0, 0);
  };
  if (layer.option("exclusive") != 0 && length > 0) sums = delayed(1);
  for (int64_t steps = 1; steps < length; steps *= 2) sums = sums + delayed(steps);
  finish_sum(layer, sums, length);
}

}  // namespace

std::vector<Builtin> reduction_builtins() {
  return {
      {"MEAN", lower_sum_or_mean, "int32 int64"},
      {"SUM", lower_sum_or_mean, "int32 int64"},
      {"REDUCE_MAX", lower_plain_reduction, "int16 int32 int64"},
      {"REDUCE_MIN", lower_plain_reduction, "int16 int32 int64"},
      {"REDUCE_ALL", lower_plain_reduction},
      {"REDUCE_ANY", lower_plain_reduction, kAllTypes},
      {"REDUCE_PROD", lower_product, kAllTypes},
      {"ARG_MAX", lower_position, "int64"},
      {"ARG_MIN", lower_position, "int64"},
      {"ADD_N", lower_add_n, "int32", "int8"},
      {"CUMSUM", lower_cumsum, "int32 int64", "int8"},
  };
}

}  // namespace assay::formats::tflite
