// Integer operators that scale each row, along the last axis, by a statistic of that row. Their
// arithmetic is TFLite's.
#include <algorithm>
#include <cmath>

#include "base/fixed_math.h"
#include "ops/families.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

// The sum of exponentials is a Q12.19 number.
constexpr int kSumFractionBits = 19;

// One row of input 0 and of the output.
class Row {
 public:
  Row(const Call& call, int64_t first)
      : input_(call.input(0)), output_(call.output()), first_(first) {}

  int64_t size() const { return input_.shape().back(); }
  int64_t operator[](int64_t i) const { return input_.integer(first_ + i); }

  int64_t maximum() const {
    int64_t largest = (*this)[0];
    for (int64_t i = 1; i < size(); ++i) largest = std::max(largest, (*this)[i]);
    return largest;
  }

  /// Saturates.
  void set(int64_t i, int64_t value) const {
    output_.set(first_ + i, std::clamp(value, graph::lowest_integer(output_.dtype()),
                                       graph::highest_integer(output_.dtype())));
  }

 private:
  const Operand& input_;
  const Operand& output_;
  int64_t first_;
};

template <void (*kNormalize)(const Call&, const Row&)>
void run_rows(const Call& call) {
  const int64_t length = call.input(0).shape().back();
  for (int64_t first = 0; first < call.output().size(); first += length)
    kNormalize(call, Row(call, first));
}

void check_rows(Check& check) {
  check.expect_rank(0, 1, graph::kMaxRank);
  check.infer(check.input(0).shape());
}

void check_softmax(Check& check) {
  for (size_t table = 1; table < check.inputs().size(); ++table) check.expect_shape(table, {256});
  check_rows(check);
}

int64_t sum_exponentials(const Operand& exponentials, const Row& row, int64_t maximum) {
  int64_t sum = 0;
  for (int64_t i = 0; i < row.size(); ++i) {
    sum += rounding_shift(exponentials.integer(maximum - row[i]), 31 - kSumFractionBits);
  }
  return sum;
}

void softmax(const Call& call, const Row& row) {
  const Operand& exponentials = call.input(1);
  const DType dtype = call.output().dtype();
  const int64_t maximum = row.maximum();
  const Reciprocal inverse = fixed_reciprocal(sum_exponentials(exponentials, row, maximum));
  const int shift = inverse.exponent - kSumFractionBits + 31 - bits_of(dtype);
  for (int64_t i = 0; i < row.size(); ++i) {
    const int64_t share =
        FixedMath(32).multiply(inverse.fraction, exponentials.integer(maximum - row[i]));
    row.set(i, rounding_shift(share, shift) + graph::lowest_integer(dtype));
  }
}

void log_softmax(const Call& call, const Row& row) {
  const int64_t maximum = row.maximum();
  const int64_t sum = sum_exponentials(call.input(1), row, maximum);
  // From 4096 on, the sum overflows TFLite's 32 bits.
  const int64_t log_sum =
      sum <= INT32_MAX ? fixed_log(static_cast<int32_t>(sum))
                       : std::llround(std::ldexp(std::log(std::ldexp(sum, -kSumFractionBits)), 26));
  const int64_t underflow = saturating_scale(log_sum + INT32_MIN, stated_scale(call.attributes()),
                                             stated_rounding(call.attributes()));
  for (int64_t i = 0; i < row.size(); ++i) {
    const int64_t result = rounding_shift(call.input(2).integer(maximum - row[i]) - log_sum, 22);
    row.set(i, row[i] - maximum > underflow ? result + 127 : -128);
  }
}

void l2_normalize(const Call& call, const Row& row) {
  const int64_t zero_point = call.attributes().get(attr::kInputZp);
  const Rounding rounding = stated_rounding(call.attributes());
  int64_t squares = 0;
  for (int64_t i = 0; i < row.size(); ++i) squares += (row[i] - zero_point) * (row[i] - zero_point);
  Scale scale = fixed_inverse_sqrt(static_cast<int32_t>(std::min<int64_t>(squares, INT32_MAX)));
  // The output has 7 fraction bits. Where they come in changes the rounding.
  const int early_bits = call.attributes().get(attr::kWidenFirst) ? 7 : 0;
  scale.shift -= 7 - early_bits;
  for (int64_t i = 0; i < row.size(); ++i) {
    row.set(i, apply_scale((row[i] - zero_point) << early_bits, scale, rounding));
  }
}

void check_layer_norm(Check& check) {
  check_rows(check);
  for (const size_t input : {1, 2}) check.expect_shape(input, {check.input(0).shape().back()});
}

void layer_normalize(const Call& call, const Row& row) {
  const Rounding rounding = stated_rounding(call.attributes());
  const Scale scale = stated_scale(call.attributes());
  int64_t sum = 0;
  int64_t squares = 0;
  for (int64_t i = 0; i < row.size(); ++i) {
    sum += row[i];
    squares += row[i] * row[i];
  }
  // The mean has 10 fraction bits.
  const int64_t mean = sum * 1024 / row.size();
  int64_t variance = (squares * ((1 << 20) / row.size()) - mean * mean) / (1 << 20);
  if (variance < 1) variance = call.attributes().get(attr::kLeastVariance);
  const Scale inverse_deviation = fixed_inverse_sqrt(static_cast<int32_t>(variance));
  for (int64_t i = 0; i < row.size(); ++i) {
    const int64_t normal = apply_scale(1024 * row[i] - mean, inverse_deviation, rounding);
    const int64_t weighted = wrap(normal * call.input(1).integer(i) + call.input(2).integer(i), 32);
    row.set(i, saturating_scale(rounding_shift(weighted, 10), scale, rounding));
  }
}

}  // namespace

std::vector<Operator> normalization_operators() {
  return {
      // exponentials[d] is the Q0.31 exponential of a logit d steps below the row's maximum. The
      // output's whole range stands for 0 to 1.
      {Op::kQuantizedSoftmax,
       "input: int8, const exponentials: int32 -> output: Out",
       {{"int8|int16"}},
       check_softmax,
       run_rows<softmax>,
       {.needs = kExtra, .traits = kPerImage, .range = any_value}},
      // logits[d] is that logit in Q5.26; multiplier and shift take it back to steps. The output
      // has scale 1/16 and zero point 127.
      {Op::kQuantizedLogSoftmax,
       "input: int8, const exponentials: int32, const logits: int32 -> output: int8",
       {},
       check_softmax,
       run_rows<log_softmax>,
       {.needs = kExtra,
        .attributes = {attr::kMultiplier, attr::kShift, attr::kDoubleRound},
        .traits = kPerImage,
        .range = any_value}},
      {Op::kQuantizedL2Normalize,
       "input: int8 -> output: int8",
       {},
       check_rows,
       run_rows<l2_normalize>,
       {.needs = kExtra,
        .attributes = {attr::kInputZp, attr::kDoubleRound, attr::kWidenFirst},
        .traits = kPerImage,
        .range = any_value}},
      // That of an integer LSTM's gates.
      {Op::kQuantizedLayerNorm,
       "input: int16, weight: int16, bias: int32 -> output: int16",
       {},
       check_layer_norm,
       run_rows<layer_normalize>,
       {.needs = kExtra,
        .attributes = {attr::kMultiplier, attr::kShift, attr::kDoubleRound, attr::kLeastVariance},
        .range = any_value}},
  };
}

}  // namespace assay::ops
