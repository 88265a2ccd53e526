// Operators on shapes. They run while the graph is checked, since later shapes depend on them.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "base/sizes.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

void check_elementwise(Check& check) {
  const int64_t length = std::ssize(check.shape_operand(0));
  if (check.inputs().size() > 1) check.shape_operand(1, length);
  check.infer({length});
}

// Operators with one input get it as `b` too.
template <int64_t (*kFunction)(const Call&, int64_t a, int64_t b)>
void run_elementwise(const Call& call) {
  for (int64_t i = 0; i < call.output().size(); ++i) {
    call.output().set(i,
                      kFunction(call, call.input(0).integer(i), call.inputs().back().integer(i)));
  }
}

int64_t add(const Call& call, int64_t a, int64_t b) { return call.add(a, b, 64); }
int64_t subtract(const Call& call, int64_t a, int64_t b) { return call.subtract(a, b, 64); }
int64_t multiply(const Call&, int64_t a, int64_t b) { return checked_multiply(a, b); }
int64_t maximum(const Call&, int64_t a, int64_t b) { return std::max(a, b); }
int64_t minimum(const Call&, int64_t a, int64_t b) { return std::min(a, b); }

int64_t divide_floor(const Call& call, int64_t a, int64_t b) {
  call.require(a >= 0 && b >= 1,
               "the dividend must be at least 0 and the divisor at least 1, but they are {} and {}",
               a, b);
  return a / b;
}

int64_t modulo(const Call& call, int64_t a, int64_t b) { return a - divide_floor(call, a, b) * b; }

int64_t divide_ceil(const Call& call, int64_t a, int64_t b) {
  return divide_floor(call, a, b) + (modulo(call, a, b) != 0 ? 1 : 0);
}

int64_t log2_floor(const Call& call, int64_t a, int64_t) {
  call.require(a >= 1, "the input must be at least 1, but is {}", a);
  return static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(a))) - 1;
}

int64_t log2_ceil(const Call& call, int64_t a, int64_t b) {
  return log2_floor(call, a, b) + (std::has_single_bit(static_cast<uint64_t>(a)) ? 0 : 1);
}

void check_exp2(Check& check) {
  check_elementwise(check);
  for (const int64_t exponent : check.shape_operand(0)) {
    check.require(exponent >= 0 && exponent < check.level().log2_size,
                  "the exponent must be 0 to {}, but is {}", check.level().log2_size - 1, exponent);
  }
}

int64_t power_of_two(const Call&, int64_t a, int64_t) { return int64_t{1} << a; }

void check_assert_equal(Check& check) {
  const std::span<const int64_t> a = check.shape_operand(0);
  const std::span<const int64_t> b = check.shape_operand(1, std::ssize(a));
  const bool broadcast = check.attributes().get(attr::kAllowBroadcast);
  for (size_t i = 0; i < a.size(); ++i) {
    check.error_if(a[i] != b[i] && !(broadcast && (a[i] == 1 || b[i] == 1)),
                   "the shapes must {}, but are {} and {}", broadcast ? "broadcast" : "be equal", a,
                   b);
  }
}

void check_concat_shape(Check& check) {
  check.error_if(check.inputs().empty(), "there must be at least one input");
  int64_t length = 0;
  for (size_t i = 0; i < check.inputs().size(); ++i) {
    check.error_if(check.shape_operand(i).empty(), "input {} must not be empty", i);
    length += check.input(i).size();
  }
  check.infer({length});
}

void run_concat_shape(const Call& call) {
  int64_t offset = 0;
  for (const Operand& input : call.inputs()) {
    call.output().copy(offset, input, 0, input.size());
    offset += input.size();
  }
}

void check_slice_shape(Check& check) {
  for (const size_t input : {1, 2}) {
    check.expect_shape(input, {1});
    if (!check.input(input).known()) {
      fail<UnsupportedError>("{} must be known before the graph runs", check.input_name(input));
    }
  }
  const int64_t length = std::ssize(check.shape_operand(0));
  const int64_t start = check.input(1).integer(0), size = check.input(2).integer(0);
  check.error_if(start < 0 || size <= 0 || start + size > length,
                 "start and size must choose some of the {} entries, but are {} and {}", length,
                 start, size);
  check.infer({size});
}

void run_slice_shape(const Call& call) {
  call.output().copy(0, call.input(0), call.input(1).integer(0), call.output().size());
}

void check_dim(Check& check) {
  check.axis();
  check.infer({1});
}

void run_dim(const Call& call) {
  call.output().set(0, call.input(0).dim(call.attributes().get(attr::kAxis)));
}

}  // namespace

std::vector<Operator> shape_operators() {
  constexpr std::string_view kUnary = "input: shape -> output: shape";
  constexpr std::string_view kBinary = "input1: shape, input2: shape -> output: shape";
  constexpr std::string_view kNeeds = "1.1 EXT-SHAPE";
  return {
      {Op::kAddShape, kBinary, {}, check_elementwise, run_elementwise<add>, {.needs = kNeeds}},
      {Op::kSubShape, kBinary, {}, check_elementwise, run_elementwise<subtract>, {.needs = kNeeds}},
      {Op::kMulShape, kBinary, {}, check_elementwise, run_elementwise<multiply>, {.needs = kNeeds}},
      {Op::kDivCeilShape,
       kBinary,
       {},
       check_elementwise,
       run_elementwise<divide_ceil>,
       {.needs = kNeeds}},
      {Op::kDivFloorShape,
       kBinary,
       {},
       check_elementwise,
       run_elementwise<divide_floor>,
       {.needs = kNeeds}},
      {Op::kModShape, kBinary, {}, check_elementwise, run_elementwise<modulo>, {.needs = kNeeds}},
      {Op::kMaxShape, kBinary, {}, check_elementwise, run_elementwise<maximum>, {.needs = kNeeds}},
      {Op::kMinShape, kBinary, {}, check_elementwise, run_elementwise<minimum>, {.needs = kNeeds}},
      {Op::kExp2Shape, kUnary, {}, check_exp2, run_elementwise<power_of_two>, {.needs = kNeeds}},
      {Op::kLog2CeilShape,
       kUnary,
       {},
       check_elementwise,
       run_elementwise<log2_ceil>,
       {.needs = kNeeds}},
      {Op::kLog2FloorShape,
       kUnary,
       {},
       check_elementwise,
       run_elementwise<log2_floor>,
       {.needs = kNeeds}},
      {Op::kAssertEqualShape,
       "input1: shape, input2: shape ->",
       {},
       check_assert_equal,
       nullptr,
       {.needs = kNeeds, .attributes = {attr::kAllowBroadcast}}},
      {Op::kConcatShape,
       "input...: shape -> output: shape",
       {},
       check_concat_shape,
       run_concat_shape,
       {.needs = kNeeds}},
      {Op::kSliceShape,
       "input: shape, start: int32, size: int32 -> output: shape",
       {},
       check_slice_shape,
       run_slice_shape,
       {.needs = kNeeds}},
      {Op::kDim,
       "input1: T -> output: shape",
       {{"bool|int8|int16|int32|int64|float|mx|float8_e8m0fnu|scaled"}},
       check_dim,
       run_dim,
       {.needs = kNeeds, .attributes = {attr::kAxis}}},
  };
}

}  // namespace assay::ops
