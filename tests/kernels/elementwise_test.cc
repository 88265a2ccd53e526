#include "kernels/elementwise/elementwise.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <functional>

#include "base/random.h"
#include "support/kernel_output.h"
#include "support/targets.h"

namespace assay::kernels {
namespace {

using testing::for_each_target;
using testing::kernel_output;

using enum Opcode;

// Random values of every magnitude, and those at which arithmetic tends to go wrong.
std::vector<int32_t> hard_integers(Random& random) {
  std::vector<int32_t> values = random.values<int32_t>(1500);
  for (int32_t& value : values) {
    value = random.one_in(4) ? random.pick({0, 1, -1, INT32_MIN, INT32_MAX})
                             : value >> random.between(0, 31);
  }
  return values;
}

std::vector<float> hard_floats(Random& random) {
  std::vector<float> values = random.values<float>(6000);
  for (float& value : values) {
    value = random.one_in(8) ? random.pick({0.0F, -0.0F, 0.5F, -2.5F, 0x1.fffffep-2F, 8388609.0F,
                                            65520.0F, 1e-40F, 3e38F, INFINITY, -INFINITY, NAN})
                             : std::ldexp(value, random.one_in(4) ? random.between(-30, 40)
                                                                  : random.between(0, 7));
  }
  return values;
}

template <class Output, class T>
std::vector<Output> run_one(Opcode opcode, int32_t immediate, const std::vector<T>& a,
                            const std::vector<T>& b) {
  Program program({std::ssize(a)});
  const Value x = program.input(testing::kElementOf<T>, program.shape());
  const Value y = program.input(testing::kElementOf<T>, program.shape());
  program.output(program.apply(opcode, x, y, program.constant(40), immediate),
                 testing::kElementOf<Output>);
  return kernel_output<Output>(*make_elementwise(program, 1), a.size(), 1, a, b);
}

void expect_integers(Opcode opcode, FunctionRef<int64_t(int64_t, int64_t)> expected,
                     int32_t immediate = 0) {
  Random random(immediate);
  const auto a = hard_integers(random);
  const auto b = hard_integers(random);
  for_each_target([&] {
    const auto results = run_one<int32_t>(opcode, immediate, a, b);
    for (size_t i = 0; i < a.size(); ++i) {
      ASSERT_EQ(results[i], static_cast<int32_t>(expected(a[i], b[i])))
          << "opcode " << static_cast<int>(opcode) << " of " << a[i] << ", " << b[i];
    }
  });
}

// `ulps` is relative to the result, or to the least normal float.
template <class Output = float>
void expect_floats(Opcode opcode, double (*expected)(double, double), double ulps = 0,
                   int32_t immediate = 0) {
  Random random(1);
  const auto a = hard_floats(random);
  const auto b = hard_floats(random);
  for_each_target([&] {
    const auto results = run_one<Output>(opcode, immediate, a, b);
    for (size_t i = 0; i < a.size(); ++i) {
      const double wanted = static_cast<Output>(expected(a[i], b[i]));
      if (results[i] == wanted || (std::isnan(results[i]) && std::isnan(wanted))) continue;
      ASSERT_NEAR(results[i], wanted, ulps * std::max(std::abs(wanted) * 0x1p-23, 0x1p-126))
          << "opcode " << static_cast<int>(opcode) << " of " << a[i] << ", " << b[i];
    }
  });
}

TEST(Elementwise, IntegerOperations) {
  using I = int64_t;
  expect_integers(kAdd, [](I a, I b) { return a + b; });
  expect_integers(kSubtract, [](I a, I b) { return a - b; });
  expect_integers(kMultiply, [](I a, I b) { return a * b; });
  expect_integers(kMultiplyAdd, [](I a, I b) { return a * b + 40; });
  expect_integers(kDivide, [](I a, I b) { return b == 0 ? 0 : a / b; });
  expect_integers(kMinimum, [](I a, I b) { return std::min(a, b); });
  expect_integers(kMaximum, [](I a, I b) { return std::max(a, b); });
  expect_integers(kClamp, [](I a, I b) { return std::min<I>(std::max(a, b), 40); });
  expect_integers(kAbsolute, [](I a, I) { return std::abs(a); });
  expect_integers(kAnd, [](I a, I b) { return a & b; });
  expect_integers(kOr, [](I a, I b) { return a | b; });
  expect_integers(kXor, [](I a, I b) { return a ^ b; });
  expect_integers(kShiftLeft, [](I a, I b) { return a << (b & 31); });
  expect_integers(kShiftRight, [](I a, I b) { return a >> (b & 31); });
  expect_integers(kShiftRightLogical, [](I a, I b) { return (a & 0xFFFFFFFF) >> (b & 31); });
  expect_integers(kShiftRightRounded, [](I a, I b) { return ((2 * a >> (b & 31)) + 1) >> 1; });
  expect_integers(kCountLeadingZeros, [](I a, I) { return std::countl_zero<uint32_t>(a); });
  expect_integers(kEqual, [](I a, I b) { return a == b; });
  expect_integers(kGreater, [](I a, I b) { return a > b; });
  expect_integers(kGreaterEqual, [](I a, I b) { return a >= b; });
  expect_integers(kSelect, [](I a, I b) { return a != 0 ? b : 40; });
}

TEST(Elementwise, ScalesByEveryShift) {
  const auto scale = [](int shift, Rounding rounding, int addend = 40) {
    return [=](int64_t a, int64_t b) {
      return apply_scale(a, {static_cast<int32_t>(b), shift}, rounding) + addend;
    };
  };
  for (int shift = 1; shift <= 62; ++shift) {
    expect_integers(kScale, scale(shift, Rounding::kSingle), shift);
    expect_integers(kScaleDoubleRound, scale(shift, Rounding::kDouble), shift);
  }
  for (const Rounding rounding : {Rounding::kSingle, Rounding::kDouble}) {
    expect_integers(kScaleEach, scale(40, rounding, 0), static_cast<int32_t>(rounding));
  }
}

// To `digits` significant bits, in a format whose normal numbers lie between these powers of two.
double round_to(double x, int digits, int least_exponent, int overflow_exponent) {
  if (!std::isfinite(x) || x == 0) return x;
  const double step = std::ldexp(1, std::max(std::ilogb(x), least_exponent) + 1 - digits);
  const double rounded = std::nearbyint(x / step) * step;
  return std::abs(rounded) >= std::ldexp(1, overflow_exponent) ? x * HUGE_VAL : rounded;
}

TEST(Elementwise, CorrectlyRoundedFloatOperations) {
  using D = double;
  expect_floats(kFloatAdd, [](D a, D b) { return a + b; });
  expect_floats(kFloatSubtract, [](D a, D b) { return a - b; });
  expect_floats(kFloatMultiply, [](D a, D b) { return a * b; });
  expect_floats(kFloatDivide, [](D a, D b) { return a / b; });
  expect_floats(kFloatMinimum,
                [](D a, D b) { return std::isunordered(a, b) ? NAN : std::min(a, b); });
  expect_floats(kFloatMaximum,
                [](D a, D b) { return std::isunordered(a, b) ? NAN : std::max(a, b); });
  expect_floats(kFloatMinimum, [](D a, D b) { return std::fmin(a, b); }, 0, 1);
  expect_floats(kFloatMaximum, [](D a, D b) { return std::fmax(a, b); }, 0, 1);
  expect_floats(kFloor, [](D a, D) { return std::floor(a); });
  expect_floats(kCeiling, [](D a, D) { return std::ceil(a); });
  expect_floats(kRoundTiesAway, [](D a, D) { return std::round(a); });
  expect_floats(kRoundTiesEven, [](D a, D) { return std::nearbyint(a); });
  expect_floats(kSquareRoot, [](D a, D) { return std::sqrt(a); });
  expect_floats(kReciprocalSquareRoot, [](D a, D) { return 1 / std::sqrt(a); });
  expect_floats(kRoundToFloat16, [](D a, D) { return round_to(a, 11, -14, 16); });
  expect_floats(kRoundToBfloat16, [](D a, D) { return round_to(a, 8, -126, 128); });
  expect_floats<int32_t>(kFloatEqual, [](D a, D b) -> D { return a == b; });
  expect_floats<int32_t>(kFloatGreater, [](D a, D b) -> D { return a > b; });
  expect_floats<int32_t>(kFloatGreaterEqual, [](D a, D b) -> D { return a >= b; });
  expect_floats<int32_t>(kFloatToInt, [](D a, D) {
    return std::isnan(a) ? 0 : std::clamp<D>(std::nearbyint(a), INT32_MIN, INT32_MAX);
  });
  expect_integers(kIntToFloat,
                  [](int64_t a, int64_t) { return std::bit_cast<int32_t>(static_cast<float>(a)); });
}

TEST(Elementwise, ApproximatedFloatOperations) {
  using D = double;
  expect_floats(kExp, [](D a, D) { return std::exp(a); }, 1);
  expect_floats(kSigmoid, [](D a, D) { return 1 / (1 + std::exp(-a)); }, 2);
  expect_floats(kTanh, [](D a, D) { return std::tanh(a); }, 4);
  expect_floats(kErf, [](D a, D) { return std::erf(a); }, 2);
  expect_floats(kLog, [](D a, D) { return std::log(a); }, 1);
  expect_floats(kSin, [](D a, D) { return std::sin(a); }, 3);
  expect_floats(kCos, [](D a, D) { return std::cos(a); }, 3);
}

// Vectors whose results are all normal numbers take a shorter way.
TEST(Elementwise, ExpIsWithinAnUlpAlongItsWholeRange) {
  std::vector<float> x(1 << 17);
  for (size_t i = 0; i < x.size(); ++i) x[i] = -110 + 198.5 * i / x.size();
  for_each_target([&] {
    const auto results = run_one<float>(kExp, 0, x, x);
    for (size_t i = 0; i < x.size(); ++i) {
      const double exact = std::exp(double{x[i]});
      ASSERT_NEAR(results[i], exact, std::max(exact * 0x1p-23, 0x1p-149)) << x[i];
    }
  });
}

TEST(Elementwise, InterpolatesInATable) {
  Random random(1);
  const auto table = random.values<int16_t>(513);
  auto input = random.values<int16_t>(3000);
  input.insert(input.end(), {INT16_MIN, INT16_MAX});
  std::vector<int32_t> expected;
  for (const int16_t x : input) {
    const int index = (x + 32768) >> 7;
    expected.push_back(table[index] * 128 + (table[index + 1] - table[index]) * (x & 127));
  }
  Program program({std::ssize(input)});
  const Value entries = program.table(std::span<const int16_t, 513>(table));
  program.output(
      program.apply(kInterpolate, program.input(Element::kInt16, program.shape()), entries),
      Element::kInt32);
  for_each_target([&] {
    EXPECT_EQ(kernel_output<int32_t>(*make_elementwise(program, 1), input.size(), 1, input),
              expected);
  });
}

// The offset in a tensor of shape `input` that serves `offset` in one of `shape`.
int64_t broadcast_offset(const std::vector<int64_t>& input, const std::vector<int64_t>& shape,
                         int64_t offset) {
  int64_t result = 0;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis], stride *= input[axis]) {
    result += offset % shape[axis] % input[axis] * stride;
  }
  return result;
}

TEST(Elementwise, BroadcastsAlongAnyAxes) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<int64_t> shape, a_shape, b_shape;
    int64_t count = 1, a_count = 1, b_count = 1;
    for (int64_t rank = random.between(0, 5); rank > 0 && count < 2000; --rank) {
      const int64_t extent = random.between(1, random.pick({3, 20, 90}));
      count *= shape.emplace_back(extent);
      a_count *= a_shape.emplace_back(random.pick<int64_t>({1, extent}));
      b_count *= b_shape.emplace_back(random.pick<int64_t>({1, extent}));
    }
    const auto a = random.values<int8_t>(a_count);
    const auto b = random.values<int16_t>(b_count);
    std::vector<int16_t> expected;
    for (int64_t i = 0; i < count; ++i) {
      const int x = a[broadcast_offset(a_shape, shape, i)];
      expected.push_back(
          std::clamp(x * x + b[broadcast_offset(b_shape, shape, i)] - x, -9999, 9999));
    }
    Program program(shape);
    const Value x = program.input(Element::kInt8, a_shape);
    const Value y = program.input(Element::kInt16, b_shape);
    const Value sum = program.apply(kAdd, program.apply(kMultiply, x, x), y);
    program.output(program.clamp(program.apply(kSubtract, sum, x), -9999, 9999), Element::kInt16);
    for_each_target([&] {
      EXPECT_EQ(kernel_output<int16_t>(*make_elementwise(program, 2), count, 2, a, b), expected)
          << trial;
    });
  }
}

// Whole blocks of 32-bit operands are used where they lie, and lone values are only repeated.
TEST(Elementwise, AnyValueCanBeAnOutputAndAnOperand) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const int64_t count = random.between(1, 20) * Program::kMaxLanes - random.pick({0, 0, 1, 32});
    Program program({count});
    std::deque<testing::GuardedBuffer<int32_t>> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    std::vector<Value> values = {program.constant(trial)};
    std::vector<std::vector<int32_t>> numbers = {std::vector<int32_t>(count, trial)};
    for (int i = 0; i < 3; ++i) {
      const int64_t size = random.pick<int64_t>({count, count, 1});
      const auto input = random.values<int32_t>(size, -1000, 1000);
      inputs.push_back(buffers.emplace_back(input).data());
      values.push_back(program.input(Element::kInt32, {size}));
      numbers.push_back(size == 1 ? std::vector(count, input[0]) : input);
    }
    std::vector<std::vector<int32_t>> expected;
    for (int i = 0; i < 10; ++i) {
      const auto a = random.between(0, std::ssize(values) - 1),
                 b = random.between(0, std::ssize(values) - 1);
      if (random.one_in(2)) {
        program.output(values[a], Element::kInt32);
        outputs.push_back(buffers.emplace_back(count).data());
        expected.push_back(numbers[a]);
      } else {
        values.push_back(program.apply(kSubtract, values[a], values[b]));
        numbers.emplace_back(count);
        std::ranges::transform(numbers[a], numbers[b], numbers.back().begin(), std::minus());
      }
    }
    for_each_target([&] {
      for (void* output : outputs) std::fill_n(static_cast<int32_t*>(output), count, INT32_MIN);
      testing::run_kernel(*make_elementwise(program, 2), inputs, outputs, 2);
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_EQ(buffers[inputs.size() + i].to_vector(), expected[i]) << trial;
    });
  }
}

}  // namespace
}  // namespace assay::kernels
