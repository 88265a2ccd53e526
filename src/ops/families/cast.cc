#include <algorithm>
#include <cmath>

#include "base/fixed_point.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/blocks.h"

namespace assay::ops {
namespace {

using graph::kBlockSize;

// calc_block_scale: the least power of two at which `largest` no longer overflows `dtype`.
double block_scale(double largest, DType dtype) {
  if (!std::isfinite(largest)) return std::nan("");
  double overflow = 127.5 / 64;
  if (const FloatFormat* format = graph::float_format(dtype)) {
    const double top = format->largest();
    overflow = top + std::ldexp(0.5, std::ilogb(top) - format->fraction_bits);
  }
  int exponent = 0;
  const double fraction = std::frexp(largest / overflow, &exponent);
  // Only in this format does the tie round down, to the largest number.
  if (dtype == DType::kFloat8E4M3 && fraction == 0.5) --exponent;
  return std::ldexp(1.0, largest == 0 ? -127 : std::clamp(exponent, -127, 127));
}

void cast_to_blocks(const Operand& input, const Operand& output) {
  for (int64_t block = 0; block < output.size(); block += kBlockSize) {
    double largest = 0;
    for (int64_t i = block; i < block + kBlockSize && !std::isnan(largest); ++i) {
      largest = std::max(std::abs(input.real(i)), largest);
    }
    const double scale = block_scale(largest, output.dtype());
    output.set_scale(block, scale);
    for (int64_t i = block; i < block + kBlockSize; ++i) output.set(i, input.real(i) / scale);
  }
}

void cast_float(const Call& call, const Operand& input, const Operand& output) {
  const DType dtype = output.dtype();
  for (int64_t i = 0; i < output.size(); ++i) {
    const double value = input.real(i);
    if (output.is_float()) {
      output.set(i, value);
    } else if (dtype == DType::kBool) {
      output.set(i, int64_t{value != 0});
    } else {
      call.require(!std::isnan(value) || !call.graph().tosa_rules,
                   "a NaN has no integer value, but element {} is one", i);
      const auto lowest = static_cast<double>(graph::lowest_integer(dtype));
      const auto highest = static_cast<double>(graph::highest_integer(dtype));
      output.set(
          i, static_cast<int64_t>(std::fmin(std::fmax(std::nearbyint(value), lowest), highest)));
    }
  }
}

void cast_integer(const Operand& input, const Operand& output, bool is_unsigned) {
  const int bits = bits_of(input.dtype());
  for (int64_t i = 0; i < output.size(); ++i) {
    int64_t value = input.integer(i);
    if (is_unsigned) value = static_cast<int64_t>(zero_extend(value, bits));
    if (output.is_float()) {
      output.set(i, static_cast<double>(value));
    } else {
      output.set(i, output.dtype() == DType::kBool ? int64_t{value != 0} : value);
    }
  }
}

void check_cast(Check& check) {
  const Operand& input = check.input(0);
  if (check.attributes().get(attr::kInputUnsigned)) {
    check.error_if(input.is_float() || input.dtype() == DType::kBool,
                   "input_unsigned needs an integer input, not {}", name_of(input.dtype()));
    check.needs("1.1");
  }
  check.infer(input.shape());
}

void run_cast(const Call& call) {
  const Operand &input = call.input(0), &output = call.output();
  if (output.type().block_scaled) return cast_to_blocks(input, output);
  if (input.is_float()) return cast_float(call, input, output);
  cast_integer(input, output, call.attributes().get(attr::kInputUnsigned));
}

void check_from_blocks(Check& check) {
  check_scales(check, 0);
  check.infer(check.input(0).shape());
}

void run_from_blocks(const Call& call) {
  cast_float(call, call.input(0).scaled_by(call.input(1)), call.output());
}

void check_to_blocks(Check& check) {
  check.infer(check_blocks(check, check.input(0).shape()), 1);
  check.infer(check.input(0).shape());
}

void run_to_blocks(const Call& call) {
  cast_to_blocks(call.input(0), call.output(0).scaled_by(call.output(1)));
}

Interval range_of_cast(Bounding& node) {
  const DType from = node.input(0).dtype(), to = node.output_type().dtype;
  if (is_float(to) || to == DType::kBool) return any_value(node);
  if (is_float(from)) {
    node.expect(!node.graph().tosa_rules || !node.of(0).has_nan);
    return any_value(node);
  }
  return node.attributes().get(attr::kInputUnsigned) ? as_unsigned(node.of(0), bits_of(from))
                                                     : node.of(0);
}

}  // namespace

std::vector<Operator> cast_operators() {
  return {
      {Op::kCast,
       "input: In -> output: Out",
       {{"bool int8|int16|int32", "PRO-INT"},
        {"int8 bool|int16|int32", "PRO-INT"},
        {"int16 bool|int8|int32", "PRO-INT"},
        {"int32 bool|int8|int16", "PRO-INT"},
        {"int8|int16|int32|float8 float"},
        {"float int8|int16|int32|float8"},
        {"float32 float16|bfloat16"},
        {"float16|bfloat16 float32"},
        {"bool float32", "1.1"},
        {"float32 bool", "1.1"},
        {"bool|int32 int64"},
        {"int64 bool|int32"},
        {"int64 float32", kExtra},
        {"float32 int64", kExtra},
        {"float8|float scaled"},
        {"scaled float8|float"}},
       check_cast,
       run_cast,
       {.attributes = {attr::kInputUnsigned},
        .traits = kElementwise | kCorrectlyRounded,
        .range = range_of_cast,
        .error_bound = bound_cast}},
      {Op::kCastFromBlockScaled,
       "input_data: In, input_scale: float8_e8m0fnu -> output_data: Out",
       {{"mx bfloat16|float32"}},
       check_from_blocks,
       run_from_blocks,
       {.needs = "1.1",
        .attributes = {attr::kBlockSize},
        .range = any_value,
        .error_bound = bound_cast_from_blocks}},
      {Op::kCastToBlockScaled,
       "input_data: In -> output_data: Out, output_scale: float8_e8m0fnu",
       {{"bfloat16|float32 mx"}},
       check_to_blocks,
       run_to_blocks,
       {.needs = "1.1", .attributes = {attr::kBlockSize}, .range = any_value}},
  };
}

}  // namespace assay::ops
