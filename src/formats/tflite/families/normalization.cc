// Operators that scale each row, along the last axis, by a statistic of that row.
#include <algorithm>
#include <cmath>

#include "base/fixed_math.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/scaling.h"
#include "formats/tflite/tables.h"

namespace assay::formats::tflite {
namespace {

Expr below_maximum(const Expr& rows) { return rows - rows.reduce(Op::kReduceMax, -1); }

// By the steps that an 8-bit logit lies below its row's maximum.
struct LogitTables {
  Multiplier multiplier;
  std::vector<int32_t> logits;        // Q5.26
  std::vector<int32_t> exponentials;  // Q0.31
};

LogitTables logit_tables(const LayerLowering& layer, double beta) {
  const double most = layer.rounding() == Rounding::kSingle ? (1 << 30) - 1 : INT32_MAX;
  const double ratio = std::min(std::ldexp(beta * layer.input().scale(), 26), most);
  LogitTables tables{multipliers_of(layer, {ratio})[0], std::vector<int32_t>(256, INT32_MIN),
                     std::vector<int32_t>(256)};
  // Logits from about -31 down would overflow, and count as nothing.
  const double radius = layer.stated().diff_min ? -static_cast<double>(*layer.stated().diff_min)
                                                : std::ldexp(31, 26 - tables.multiplier.exponent);
  layer.derived().diff_min = -static_cast<int64_t>(std::min<double>(radius, INT32_MAX));
  for (int steps = 0; steps < 256 && (steps == 0 || steps <= radius); ++steps) {
    const int64_t logit = std::min<int64_t>(times(-steps, tables.multiplier, layer.rounding()), 0);
    tables.logits[steps] = static_cast<int32_t>(logit);
    tables.exponentials[steps] = static_cast<int32_t>(FixedMath(32).exp(logit, 5));
  }
  return tables;
}

Expr softmax_int8(const LayerLowering& layer, double beta) {
  const Expr rows = layer.input().value;
  const DType dtype = layer.output().dtype();
  // Beyond these the sum of the exponentials may need a shift, or more bits, than TFLite has.
  const int64_t most = dtype == DType::kInt8 ? 512 : 8192;
  if (rows.dim(-1) >= most)
    layer.values_refused_by_both(fmt::format("a row whose exponentials sum to {} or more", most));
  const Expr table =
      ops::constant(layer.builder(), DType::kInt32, logit_tables(layer, beta).exponentials);
  return rows.apply(Op::kQuantizedSoftmax, {table}, dtype);
}

Expr interpolate(const Expr& value, const Samples& samples) {
  const Expr table =
      ops::constant(value.builder(), DType::kInt16, std::vector(samples.begin(), samples.end()));
  const Expr fine = saturate(value, DType::kInt16).apply(Op::kTable, {table}, DType::kInt32);
  return shift_right_rounded(fine, fine.like(7));
}

SoftmaxTables tables_of(const LayerLowering& layer) {
  const std::vector<int16_t>& stated = layer.stated().softmax_tables;
  if (stated.empty()) return softmax_tables(layer.oracle());
  SoftmaxTables tables;
  const auto count = std::ssize(tables.exp);
  expect(std::ssize(stated) == 2 * count, "each of its tables must have {} entries", count);
  std::copy_n(stated.begin(), count, tables.exp.begin());
  std::copy_n(stated.begin() + count, count, tables.one_over_one_plus.begin());
  return tables;
}

Expr softmax_int16(const LayerLowering& layer, double beta) {
  const Input input = layer.input();
  const SoftmaxTables tables = tables_of(layer);
  const Multipliers to_table = multipliers_of(layer, {input.scale() * beta / (10.0 / 65535)});
  const Expr logits =
      rescale(below_maximum(input.value.cast(DType::kInt32)), to_table, layer.rounding());
  const Expr exponentials = interpolate(logits + 32767, tables.exp);

  // The sum is brought between 1 and 2, with 16 fraction bits, and the middle of that to 0.
  const Expr sum = exponentials.reduce(Op::kReduceSum, -1), zeros = sum.apply(Op::kClz);
  const Expr normal = shift_right_rounded(shift_left(sum, zeros - 1), sum.like(14));
  const Expr reciprocal = interpolate(normal - (3 << 15), tables.one_over_one_plus);
  return saturate(shift_right_rounded(exponentials * reciprocal, zeros.like(31) - zeros),
                  DType::kInt16);
}

void lower_softmax(LayerLowering& layer) {
  const Input input = layer.input();
  const float beta = layer.real_option("beta");
  if (is_float(input.dtype())) {
    const Expr exponentials = (below_maximum(input.value) * beta).apply(Op::kExp);
    return layer.set_output(exponentials *
                            exponentials.reduce(Op::kReduceSum, -1).apply(Op::kReciprocal));
  }
  expect(beta >= 0, "beta must not be negative, but is {}", beta);
  layer.set_output(input.dtype() == DType::kInt16 ? softmax_int16(layer, beta)
                                                  : softmax_int8(layer, beta));
}

void lower_log_softmax(LayerLowering& layer) {
  const Expr rows = layer.input().value;
  if (is_float(rows.dtype())) {
    const Expr logits = below_maximum(rows);
    return layer.set_output(logits -
                            logits.apply(Op::kExp).reduce(Op::kReduceSum, -1).apply(Op::kLog));
  }
  if (rows.dim(-1) >= 4096)
    layer.values_refused_by_both("a row whose exponentials sum to 4096 or more");
  const LogitTables tables = logit_tables(layer, 1);
  const Multiplier to_steps =
      to_multiplier(std::ldexp(1, 31 - tables.multiplier.exponent) / tables.multiplier.fraction);
  const auto table = [&](const std::vector<int32_t>& entries) {
    return ops::constant(layer.builder(), DType::kInt32, entries);
  };
  layer.set_output(rows.apply(Op::kQuantizedLogSoftmax,
                              {table(tables.exponentials), table(tables.logits)}, DType::kInt8,
                              {{attr::kMultiplier, int64_t{to_steps.fraction}},
                               {attr::kShift, int64_t{31 - to_steps.exponent}},
                               {attr::kDoubleRound, layer.rounding() == Rounding::kDouble}}));
}

void lower_l2_normalization(LayerLowering& layer) {
  const Input input = layer.input();
  const Expr& rows = input.value;
  if (layer.activation() != Activation::kNone) layer.refused_by_both("a fused activation");
  if (is_float(rows.dtype())) {
    const Expr norms = (rows * rows).reduce(Op::kReduceSum, -1).apply(Op::kSqrt);
    return finish(layer, divide(rows, norms.clamp(1e-6F, INFINITY)));
  }
  finish(layer, rows.apply(Op::kQuantizedL2Normalize, {}, DType::kInt8,
                           {{attr::kInputZp, input.zero_point()},
                            {attr::kWidenFirst, input.file_dtype() == DType::kUint8},
                            {attr::kDoubleRound, layer.rounding() == Rounding::kDouble}}));
}

void lower_local_response(LayerLowering& layer) {
  const Expr x = layer.input().value;
  const int64_t channels = x.dim(-1),
                radius = std::clamp<int64_t>(layer.option("radius"), 0, channels);
  const Expr squares = (x * x).pad(-1, radius, radius, 0);
  layer.follows_fault("leaves the last channel out of each window");
  Expr sums = radius > 0 ? squares.slice(-1, 0, channels) : x.like(0);
  for (int64_t i = 1; i < 2 * radius; ++i) sums = sums + squares.slice(-1, i, channels);
  const Expr base = sums * layer.real_option("alpha") + layer.real_option("bias");
  layer.set_output(x * binary(Op::kIeeePow, base, x.like(-layer.real_option("beta"))));
}

}  // namespace

std::vector<Builtin> normalization_builtins() {
  return {{"SOFTMAX", lower_softmax},
          {"LOG_SOFTMAX", lower_log_softmax},
          {"L2_NORMALIZATION", lower_l2_normalization},
          {"LOCAL_RESPONSE_NORMALIZATION", lower_local_response, kAllTypes}};
}

}  // namespace assay::formats::tflite
