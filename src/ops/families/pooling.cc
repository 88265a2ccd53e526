#include "ops/families/pooling.h"

#include "base/fixed_point.h"
#include "base/interrupt.h"
#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

bool is_adaptive(const Site& site) { return site.inputs().back().dtype() == DType::kShape; }

void check_pool(Check& check) {
  check.expect_rank(0, 4);
  if (is_adaptive(check)) {
    check.shape_operand(check.inputs().size() - 3, 2);
    check.shape_operand(check.inputs().size() - 2, 2);
    check.shape_operand(check.inputs().size() - 1, 4);
  } else {
    check.list(attr::kKernel, 2);
    check.list(attr::kStride, 2);
    check.list(attr::kPad, 4);
  }
  Shape output = {check.input(0).dim(0)};
  for (const WindowAxis& axis : pool_window(check)) {
    output.push_back(check_window(check, axis));
    check.error_if(std::max(axis.pad_before, axis.pad_after) >= axis.kernel,
                   "pad must be below the kernel size, {}, but is {} and {}", axis.kernel,
                   axis.pad_before, axis.pad_after);
    check.error_if(axis.input == 0 && output.back() > 0, "the input must not be empty");
  }
  output.push_back(check.input(0).dim(3));
  check.infer(output);
}

// Folds each window's values, without the padding, into `add(so_far, value, count_so_far)`, and
// writes `finish(total, count)`.
template <class Number, class Add, class Finish>
void pool(const Call& call, const Add& add, const Finish& finish) {
  const auto [rows, columns] = pool_window(call);
  const Operand &input = call.input(0), &output = call.output();
  const int64_t channels = output.dim(3);
  for (int64_t offset = 0; offset < output.size(); offset += channels) {
    poll_interrupt();
    const int64_t pixel = offset / channels;
    const int64_t ox = pixel % output.dim(2), oy = pixel / output.dim(2) % output.dim(1);
    const int64_t n = pixel / output.dim(2) / output.dim(1);
    const int64_t first_ky = rows.first_tap(oy), end_ky = rows.end_tap(oy);
    const int64_t first_kx = columns.first_tap(ox), end_kx = columns.end_tap(ox);
    for (int64_t c = 0; c < channels; ++c) {
      Number total = 0;
      int64_t count = 0;
      for (int64_t ky = first_ky; ky < end_ky; ++ky) {
        for (int64_t kx = first_kx; kx < end_kx; ++kx) {
          const int64_t y = rows.position(oy, ky), x = columns.position(ox, kx);
          const int64_t source = ((n * rows.input + y) * columns.input + x) * channels + c;
          total = add(total, input.get<Number>(source), count++);
        }
      }
      output.set(offset + c, finish(total, count));
    }
  }
}

void check_average(Check& check) {
  check_zero_point(check, 1);
  check_zero_point(check, 2);
  check_pool(check);
}

void run_average(const Call& call) {
  const int64_t input_zp = zero_point(call, 1), output_zp = zero_point(call, 2);
  const DType dtype = call.output().dtype();
  if (is_float(dtype)) {
    return pool<double>(
        call, [](double sum, double value, int64_t) { return sum + value; },
        [](double sum, int64_t count) { return sum / static_cast<double>(count); });
  }
  pool<int64_t>(
      call,
      [&](int64_t sum, int64_t value, int64_t) { return call.add(sum, value - input_zp, 32); },
      [&](int64_t sum, int64_t count) {
        return std::clamp(apply_scale(sum, reciprocal_scale(count)) + output_zp,
                          graph::lowest_integer(dtype), graph::highest_integer(dtype));
      });
}

void run_maximum(const Call& call) {
  const Extremum maximum(Extremum::kMaximum, call);
  with_number_type(call.output(), [&]<class Number>(Number) {
    pool<Number>(
        call,
        [&](Number best, Number value, int64_t count) {
          return count == 0 ? value : maximum(best, value);
        },
        [](Number best, int64_t) { return best; });
  });
}

Interval range_of_average(Bounding& node) {
  const auto [rows, columns] = pool_window(node);
  zero_point(node, 2);  // It may break a rule.
  node.fit((node.of(0) - zero_point(node, 1)) * (rows.kernel * columns.kernel), 32);
  return any_value(node);
}

}  // namespace

std::array<WindowAxis, 2> pool_window(const Site& site) {
  const auto list = [&](const graph::Key<attr::List>& key,
                        size_t from_end) -> std::span<const int64_t> {
    if (is_adaptive(site)) return site.input(site.inputs().size() - from_end).as<const int64_t>();
    return site.attributes().get(key);
  };
  const std::span<const int64_t> kernel = list(attr::kKernel, 3), stride = list(attr::kStride, 2),
                                 pad = list(attr::kPad, 1);
  return {WindowAxis{site.input(0).dim(1), kernel[0], stride[0], 1, pad[0], pad[1]},
          WindowAxis{site.input(0).dim(2), kernel[1], stride[1], 1, pad[2], pad[3]}};
}

std::vector<Operator> pooling_operators() {
  const std::vector<TypeRule> average = {{"int8 int32", "PRO-INT"},
                                         {"int16 int32", "EXT-INT16"},
                                         {"float8|float16 float16"},
                                         {"float float32"}};
  const std::vector<TypeRule> maximum = {
      {"int8", "PRO-INT"}, {"int16", "EXT-INT16"}, {"float8|float"}};
  return {
      {Op::kAvgPool2d,
       "input: T, const input_zp: T, const output_zp: T, attribute acc_type: Acc -> output: T",
       average,
       check_average,
       run_average,
       {.attributes = {attr::kKernel, attr::kStride, attr::kPad, attr::kAccType},
        .traits = kPerImage | kWidensFloats,
        .range = range_of_average,
        .error_bound = bound_sum}},
      {Op::kAvgPool2dAdaptive,
       "input: T, const input_zp: T, const output_zp: T, kernel: shape, stride: shape, pad: shape, "
       "attribute acc_type: Acc -> output: T",
       average,
       check_average,
       run_average,
       {.needs = "1.1",
        .attributes = {attr::kAccType},
        .range = range_of_average,
        .error_bound = bound_sum}},
      {Op::kMaxPool2d,
       "input: T -> output: T",
       maximum,
       check_pool,
       run_maximum,
       {.attributes = {attr::kKernel, attr::kStride, attr::kPad, attr::kNanMode},
        .traits = kPerImage | kWidensFloats | kNeverRounds,
        .range = as_first_input}},
      {Op::kMaxPool2dAdaptive,
       "input: T, kernel: shape, stride: shape, pad: shape -> output: T",
       maximum,
       check_pool,
       run_maximum,
       {.needs = "1.1", .attributes = {attr::kNanMode}, .range = as_first_input}},
  };
}

}  // namespace assay::ops
