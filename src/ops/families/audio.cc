// The stages of TFLite Micro's audio front end. Their int32 and int64 tensors hold unsigned
// numbers, and sums keep their low bits.
#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/families.h"

namespace assay::ops {
namespace {

uint32_t word(const Operand& tensor, int64_t index) {
  return static_cast<uint32_t>(tensor.integer(index));
}

void set_word(const Operand& tensor, int64_t index, uint64_t value) {
  tensor.set(index, int64_t{static_cast<int32_t>(value)});
}

void expect_shift(Check& check, int64_t shift, int64_t bits) {
  check.error_if(shift < 0 || shift >= bits, "a shift must be 0 to {}, but is {}", bits - 1, shift);
}

void check_auto_scale(Check& check) {
  check.infer(check.input(0).shape(), 0);
  check.infer({}, 1);
}

void run_auto_scale(const Call& call) {
  const Operand& input = call.input(0);
  // The magnitude of -32768 wraps, and so is forgotten at the next sample.
  int16_t largest = 0;
  for (int64_t i = 0; i < input.size(); ++i) {
    const int64_t sample = input.integer(i);
    if (sample > largest || -sample > largest)
      largest = static_cast<int16_t>(sample > largest ? sample : -sample);
  }
  const int64_t bits = largest <= 0 ? 0 : 15 - std::bit_width(static_cast<uint32_t>(largest));
  for (int64_t i = 0; i < input.size(); ++i)
    call.output(0).set(i, int64_t{static_cast<int16_t>(input.integer(i) << bits)});
  call.output(1).set(0, bits);
}

enum BankInput { kEnergies, kWeights, kUnweights, kStarts, kWeightStarts, kWidths };

void check_filter_bank(Check& check) {
  const int64_t channels = check.list(attr::kOutputSize, 1)[0];
  for (const BankInput table : {kStarts, kWeightStarts, kWidths}) {
    check.error_if(channels < 0 || check.input(table).size() <= channels,
                   "{} channels need tables of one entry more", channels);
  }
  check.infer({channels});
}

// Each band falls in one channel and rises in the next. The channel before the first is dropped.
void run_filter_bank(const Call& call) {
  const int64_t weights = std::min(call.input(kWeights).size(), call.input(kUnweights).size());
  uint64_t carried = 0;
  for (int64_t band = 0; band <= call.output().size(); ++band) {
    const int64_t start = call.input(kStarts).integer(band),
                  width = call.input(kWidths).integer(band);
    const int64_t first = call.input(kWeightStarts).integer(band);
    call.require(width <= 0 || (start >= 0 && start + width <= call.input(kEnergies).size() &&
                                first >= 0 && first + width <= weights),
                 "band {} lies outside the spectrum or the weights", band);
    uint64_t sum = std::exchange(carried, 0);
    for (int64_t i = 0; i < width; ++i) {
      const uint64_t energy = word(call.input(kEnergies), start + i);
      sum += energy * static_cast<uint64_t>(call.input(kWeights).integer(first + i));
      carried += energy * static_cast<uint64_t>(call.input(kUnweights).integer(first + i));
    }
    if (band > 0) call.output().set(band - 1, static_cast<int64_t>(sum));
  }
}

void check_like_input(Check& check) { check.infer(check.input(0).shape()); }

void check_rounded_root(Check& check) {
  check.error_if(check.input(1).size() != 1, "the shift must be one number");
  check_like_input(check);
}

// To the nearest, but with no more than half the bits of the number's own 32 or 64.
uint64_t rounded_root(uint64_t number) {
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 31; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= number) root |= bit;
  }
  if (number - root * root > root) ++root;
  return std::min<uint64_t>(root, number > UINT32_MAX ? UINT32_MAX : UINT16_MAX);
}

void run_rounded_root(const Call& call) {
  const int64_t shift = call.input(1).integer(0);
  call.require(shift >= 0 && shift < 32, "the shift must be 0 to 31, but is {}", shift);
  for (int64_t i = 0; i < call.output().size(); ++i)
    set_word(call.output(), i, rounded_root(call.input(0).integer(i)) >> shift);
}

void check_fixed_log(Check& check) {
  expect_shift(check, check.attributes().get(attr::kShift), 32);
  check_like_input(check);
}

// With 16 bits after the point. The mantissa is corrected by log2(1 + x) - x, from 128 segments.
uint32_t natural_log(uint32_t number) {
  const auto correction = [](int64_t segment) {
    const double x = static_cast<double>(segment) / 128;
    return static_cast<int64_t>(std::round(0x1p16 * (std::log2(1 + x) - x)));
  };
  constexpr int64_t kLogOfTwo = 45426;
  const int64_t exponent = std::bit_width(number) - 1;
  const int64_t mantissa = (int64_t{number} << 16 >> exponent) - 0x10000;
  const int64_t low = correction(mantissa / 512), high = correction(mantissa / 512 + 1);
  const int64_t log2 = (exponent << 16) + mantissa + low + ((high - low) * (mantissa % 512) >> 16);
  return static_cast<uint32_t>((kLogOfTwo * log2 + 0x8000) >> 16);
}

void run_fixed_log(const Call& call) {
  const auto scale = static_cast<uint32_t>(call.attributes().get(attr::kMultiplier));
  for (int64_t i = 0; i < call.output().size(); ++i) {
    const uint32_t number = word(call.input(0), i) << call.attributes().get(attr::kShift);
    const uint32_t log = number > 1 ? (scale * natural_log(number) + 0x8000) >> 16 : 0;
    call.output().set(i, std::min<int64_t>(log, INT16_MAX));
  }
}

void check_subtract_noise(Check& check) {
  check.expect_shape(1, check.input(0).shape());
  check.list(attr::kMultipliers, 5);
  const attr::List shifts = check.list(attr::kShifts, 2);
  expect_shift(check, shifts[0], 32);
  expect_shift(check, shifts[1], 64);
  check.infer(check.input(0).shape(), 0);
  check.infer(check.input(0).shape(), 1);
}

void run_subtract_noise(const Call& call) {
  const attr::List& shifts = call.attributes().get(attr::kShifts);
  const auto factor = [&](int64_t index) -> uint64_t {
    return static_cast<uint32_t>(call.attributes().get(attr::kMultipliers)[index]);
  };
  for (int64_t i = 0; i < call.input(0).size(); ++i) {
    const uint32_t input = word(call.input(0), i), signal = input << shifts[0];
    const auto noise = static_cast<uint32_t>(
        (signal * factor(i % 2 * 2) + word(call.input(1), i) * factor(i % 2 * 2 + 1)) >> shifts[1]);
    const uint32_t taken = std::min(noise, signal);
    const auto least = static_cast<uint32_t>(input * factor(4) >> shifts[1]);
    set_word(call.output(0), i, std::max((signal - taken) >> shifts[0], least));
    set_word(call.output(1), i, call.attributes().get(attr::kClampsNoise) ? taken : noise);
  }
}

void check_gain_control(Check& check) {
  check.expect_shape(1, check.input(0).shape());
  expect_shift(check, check.attributes().get(attr::kShift), 64);
  check_like_input(check);
}

// The table has a parabola for each power of two.
int16_t gain_at(const Call& call, uint32_t noise) {
  const Operand& table = call.input(2);
  const int64_t bits = std::bit_width(noise), first = noise <= 2 ? noise : 4 * bits - 6;
  call.require(first + (noise <= 2 ? 0 : 2) < table.size(), "the table has no gain for {}", noise);
  if (noise <= 2) return static_cast<int16_t>(table.integer(first));
  const int64_t x = (int64_t{noise} << 11 >> bits) % 1024;
  const int64_t slope = (table.integer(first + 2) * x >> 5) + 32 * table.integer(first + 1);
  return static_cast<int16_t>((static_cast<int32_t>(slope * x + 0x4000) >> 15) +
                              table.integer(first));
}

void run_gain_control(const Call& call) {
  for (int64_t i = 0; i < call.output().size(); ++i) {
    const uint64_t gain = static_cast<uint32_t>(gain_at(call, word(call.input(1), i)));
    const auto ratio =
        static_cast<uint32_t>(word(call.input(0), i) * gain >> call.attributes().get(attr::kShift));
    // With 12 bits after the point in, and 6 out: x * x / 4 below 2, and x - 1 from there.
    set_word(call.output(), i, ratio < 8192 ? ratio * ratio >> 20 : (ratio >> 6) - 64);
  }
}

}  // namespace

std::vector<Operator> audio_operators() {
  return {
      // Shifts left as far as the largest magnitude allows.
      {Op::kAutoScale,
       "input: T -> output: T, shift: int32",
       {{"int16"}},
       check_auto_scale,
       run_auto_scale,
       {.needs = kExtra, .range = any_value}},
      {Op::kFilterBank,
       "energies: int32, weights: T, unweights: T, starts: T, weight_starts: T, widths: T "
       "-> output: int64",
       {{"int16"}},
       check_filter_bank,
       run_filter_bank,
       {.needs = kExtra, .attributes = {attr::kOutputSize}}},
      {Op::kRoundedRoot,
       "input: int64, shift: T -> output: T",
       {{"int32"}},
       check_rounded_root,
       run_rounded_root,
       {.needs = kExtra}},
      // multiplier * ln(input << shift).
      {Op::kFixedLog,
       "input: T -> output: int16",
       {{"int32"}},
       check_fixed_log,
       run_fixed_log,
       {.needs = kExtra, .attributes = {attr::kMultiplier, attr::kShift}, .range = any_value}},
      // The multipliers weigh signal and noise in even channels, the same in odd ones, and the
      // least that remains. The shifts widen the signal, and undo the multipliers.
      {Op::kSubtractNoise,
       "signal: T, noise: T -> output: T, new_noise: T",
       {{"int32"}},
       check_subtract_noise,
       run_subtract_noise,
       {.needs = kExtra,
        .attributes = {attr::kMultipliers, attr::kShifts, attr::kClampsNoise},
        .range = any_value}},
      {Op::kGainControl,
       "signal: T, noise: T, table: int16 -> output: T",
       {{"int32"}},
       check_gain_control,
       run_gain_control,
       {.needs = kExtra, .attributes = {attr::kShift}}},
  };
}

}  // namespace assay::ops
