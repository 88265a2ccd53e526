#include "kernels/conv/plain_convolution.h"

#include <hwy/base.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/run_kernel.h"

namespace assay::testing {
namespace {

using kernels::Convolution;
using kernels::Element;

template <class Visit>
void with_type(Element element, const Visit& visit) {
  if (element == Element::kInt8) visit(int8_t{});
  if (element == Element::kInt16) visit(int16_t{});
  if (element == Element::kInt32) visit(int32_t{});
  if (element == Element::kInt64) visit(int64_t{});
  if (element == Element::kFloat16) visit(hwy::float16_t{});
  if (element == Element::kBfloat16) visit(hwy::bfloat16_t{});
  if (element == Element::kFloat32) visit(float{});
}

double integer_result(const Convolution& problem, double sum, int64_t channel) {
  const int64_t value = wrap(static_cast<int64_t>(sum), problem.sum_bits);
  if (!problem.requantization) return static_cast<double>(value);
  const kernels::Requantization& rule = *problem.requantization;
  return static_cast<double>(
      std::clamp<int64_t>(apply_scale(value, rule.scales[channel], rule.rounding) + rule.zero_point,
                          rule.min, rule.max));
}

}  // namespace

RandomArray RandomArray::random(Random& random, Element element, int64_t count) {
  RandomArray operand{element, random.values<double>(count)};
  if (element <= Element::kInt16) {
    const double half_range = element == Element::kInt8 ? 128 : 32768;
    for (double& value : operand.values) value = std::floor(value * half_range);
  }
  return from_bytes(element, operand.bytes());
}

RandomArray RandomArray::from_bytes(Element element, const std::vector<std::byte>& bytes) {
  RandomArray operand{element, std::vector<double>(bytes.size() / bytes_of(element))};
  with_type(element, [&](auto stored) {
    for (size_t i = 0; i < operand.values.size(); ++i) {
      hwy::CopyBytes<sizeof(stored)>(&bytes[i * sizeof(stored)], &stored);
      operand.values[i] = hwy::ConvertScalarTo<double>(stored);
    }
  });
  return operand;
}

std::vector<std::byte> RandomArray::bytes() const {
  std::vector<std::byte> result(values.size() * bytes_of(element));
  with_type(element, [&](auto stored) {
    for (size_t i = 0; i < values.size(); ++i) {
      stored = hwy::ConvertScalarTo<decltype(stored)>(values[i]);
      hwy::CopyBytes<sizeof(stored)>(&stored, &result[i * sizeof(stored)]);
    }
  });
  return result;
}

ConvolutionCase ConvolutionCase::make(Random& random, const kernels::ConvGeometry& geometry,
                                      Element input) {
  Convolution problem{.geometry = geometry,
                      .input = input,
                      .output = input,
                      .layout = kernels::WeightLayout::outputs_first(geometry)};
  if (!problem.is_float())
    problem.output = input == Element::kInt8 ? Element::kInt32 : Element::kInt64;
  if (input == Element::kInt16) problem.sum_bits = 48;
  const int64_t channels = geometry.output_channels();
  problem.bias =
      RandomArray::random(random, problem.is_float() ? input : Element::kInt16, channels).values;
  return {
      problem,
      RandomArray::random(random, input, geometry.input_pixels() * geometry.input_channels()),
      RandomArray::random(random, problem.weight(), channels * geometry.taps() * geometry.inputs)};
}

std::unique_ptr<kernels::Kernel> ConvolutionCase::kernel(std::string_view variant) const {
  const GuardedBuffer<std::byte> stored(weights.bytes());
  Convolution complete = problem;
  if (constant_weights) complete.weights = stored.data();
  return make_convolution(complete, variant);
}

void for_each_tap(const kernels::ConvGeometry& geometry,
                  FunctionRef<void(int64_t, int64_t, const std::array<int64_t, 3>&)> visit) {
  std::array<int64_t, 3> tap;
  const auto descend = [&](const auto& self, int index, int64_t input, int64_t output) -> void {
    if (index == 3) return visit(input, output, tap);
    const kernels::ConvAxis& axis = geometry.axes[index];
    for (int64_t o = 0; o < axis.output; ++o) {
      for (tap[index] = 0; tap[index] < axis.kernel; ++tap[index]) {
        const int64_t i = o * axis.stride + tap[index] * axis.dilation - axis.padding;
        if (i >= 0 && i < axis.input) {
          self(self, index + 1, input * axis.input + i, output * axis.output + o);
        }
      }
    }
  };
  for (int64_t image = 0; image < geometry.batch; ++image) descend(descend, 0, image, image);
}

std::vector<PlainSum> ConvolutionCase::plain_sums() const {
  const kernels::ConvGeometry& geometry = problem.geometry;
  const kernels::WeightLayout& layout = problem.layout;
  const int64_t channels = geometry.output_channels();
  const auto weight_at = [&](int64_t channel, const std::array<int64_t, 3>& tap) {
    return &weights.values[layout.start + channel / geometry.outputs * layout.group +
                           channel % geometry.outputs * layout.output + tap[0] * layout.taps[0] +
                           tap[1] * layout.taps[1] + tap[2] * layout.taps[2]];
  };
  std::vector<PlainSum> sums(geometry.output_pixels() * channels);
  for (size_t i = 0; i < sums.size() && !problem.bias.empty(); ++i) {
    sums[i] = {problem.bias[i % channels], std::abs(problem.bias[i % channels])};
  }
  for_each_tap(geometry, [&](int64_t from, int64_t to, const std::array<int64_t, 3>& tap) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const double* x =
          &input.values[(from * geometry.groups + channel / geometry.outputs) * geometry.inputs];
      const double* w = weight_at(channel, tap);
      PlainSum sum = sums[to * channels + channel];
      for (int64_t i = 0; i < geometry.inputs; ++i) {
        const double weight = w[i * layout.input] - problem.weight_zero_point;
        sum.value += (x[i] - problem.input_zero_point) * weight;
        // Without a local bound every input counts as the largest, which is 1 here.
        sum.magnitude += std::abs(problem.local_bound ? x[i] * weight : weight);
      }
      sums[to * channels + channel] = sum;
    }
  });
  if (!problem.local_bound) {
    // Then the taps in the padding count too.
    for (size_t i = channels; i < sums.size(); ++i) {
      sums[i % channels].magnitude = std::max(sums[i % channels].magnitude, sums[i].magnitude);
    }
    for (size_t i = channels; i < sums.size(); ++i)
      sums[i].magnitude = sums[i % channels].magnitude;
  }
  return sums;
}

RandomArray run_guarded(const kernels::Kernel& kernel, const RandomArray& first,
                        const RandomArray& second, Element output, int64_t outputs, int threads) {
  const GuardedBuffer<std::byte> a(first.bytes());
  const GuardedBuffer<std::byte> b(second.bytes());
  const GuardedBuffer<std::byte> result(outputs * bytes_of(output));
  run_kernel(kernel, {a.data(), b.data()}, {result.data()}, threads);
  return RandomArray::from_bytes(output, result.to_vector());
}

::testing::AssertionResult agrees(const Convolution& problem, int64_t terms,
                                  const std::vector<PlainSum>& sums, const RandomArray& output) {
  const int fraction_bits =
      output.element == Element::kFloat32 ? 23 : (output.element == Element::kFloat16 ? 10 : 7);
  const double smallest = output.element == Element::kFloat16 ? 0x1p-14 : 0x1p-126;
  const double allowance = std::ceil(terms / std::exp2((23 - fraction_bits) / 2)) + 1;
  double squares = 0;
  for (size_t i = 0; i < sums.size(); ++i) {
    const double actual = output.values[i];
    const double expected =
        problem.is_float()
            ? std::clamp<double>(sums[i].value, problem.min, problem.max)
            : integer_result(problem, sums[i].value, i % problem.geometry.output_channels());
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) continue;
    const double error =
        (actual - expected) / std::max(std::ldexp(sums[i].magnitude, -1 - fraction_bits), smallest);
    if (!problem.is_float() || !(std::abs(error) <= 2 * allowance)) {
      return ::testing::AssertionFailure()
             << "output " << i << " is " << actual << ", not " << expected;
    }
    squares += error * error;
  }
  if (squares > 1.6 * allowance * sums.size()) {
    return ::testing::AssertionFailure() << "the mean squared error is " << squares / sums.size();
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult computes(const kernels::Kernel& kernel, const ConvolutionCase& test,
                                    const std::vector<PlainSum>& sums) {
  const Convolution& problem = test.problem;
  return agrees(problem, problem.geometry.taps() * problem.geometry.inputs, sums,
                run_guarded(kernel, test.input, test.weights, problem.output, std::ssize(sums),
                            problem.threads))
         << " (" << kernel.name() << ")";
}

kernels::ConvAxis random_axis(Random& random, int64_t longest) {
  kernels::ConvAxis axis{.input = random.between(1, longest),
                         .kernel = random.pick({1, 1, 2, 3, 3, 5}),
                         .stride = random.pick({1, 1, 1, 2, 3}),
                         .dilation = random.pick({1, 1, 1, 2, 3})};
  int64_t after = 0;
  if (!random.one_in(3)) {
    axis.padding = random.between(-1, axis.span(1));
    after = random.between(-1, axis.span(1));
  }
  axis.output =
      std::max<int64_t>(axis.input + axis.padding + after - axis.span(1), 0) / axis.stride + 1;
  return axis;
}

}  // namespace assay::testing
