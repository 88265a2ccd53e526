// int16 inputs whose sums may not fit 32 bits: their high and low bytes are convolved apart.
#include <utility>

#include "kernels/conv/variants/sequence.h"
#include "kernels/conv/variants/variants.h"
#include "kernels/conv/weights/packing.h"
#include "kernels/range_kernel.h"

namespace assay::kernels::conv {
namespace {

// Writes the byte from bit `shift` on, plus `zero_point`.
struct Byte {
  int shift;
  int zero_point;
};

constexpr Byte kHigh = {8, 0};
constexpr Byte kLow = {0, -128};

void extract(const Byte& shared, const Arguments& arguments, int64_t begin, int64_t end) {
  const Byte byte = shared;
  const auto* from = static_cast<const int16_t*>(arguments.inputs[0]);
  auto* to = static_cast<int8_t*>(arguments.outputs[0]);
  for (int64_t i = begin; i < end; ++i) {
    to[i] = static_cast<int8_t>((from[i] >> byte.shift) + byte.zero_point);
  }
}

template <class T>
void combine(const Convolution& problem, const Arguments& arguments, int64_t begin, int64_t end) {
  const auto* high = static_cast<const int32_t*>(arguments.inputs[0]);
  const auto* low = static_cast<const int32_t*>(arguments.inputs[1]);
  const int64_t channels = problem.geometry.output_channels();
  for (int64_t i = begin * channels; i < end * channels;) {
    for (int64_t channel = 0; channel < channels; ++channel, ++i) {
      const auto bias = static_cast<int64_t>(problem.bias.empty() ? 0 : problem.bias[channel]);
      int64_t value = wrap(int64_t{high[i]} * 256 + low[i] + bias, 48);
      if constexpr (sizeof(T) < 8) {
        value = problem.requantization->apply(value, problem.requantization->scales[channel]);
      }
      static_cast<T*>(arguments.outputs[0])[i] = static_cast<T>(value);
    }
  }
}

Convolution on_byte(Convolution problem, Byte byte) {
  problem.input = Element::kInt8;
  problem.output = Element::kInt32;
  problem.input_zero_point = byte.zero_point;
  problem.sum_bits = 32;
  problem.bias.clear();
  problem.requantization.reset();
  return problem;
}

}  // namespace

Cycles estimate_split_bytes(const Convolution& problem, const Variant& variant) {
  if (problem.input != Element::kInt16 || problem.sum_bits == 32 || problem.run_time_bias ||
      problem.residual) {
    return std::nullopt;
  }
  return 2 * *estimate_direct(problem, variant);
}

std::unique_ptr<Kernel> make_split_bytes(const Convolution& problem, const Variant& variant) {
  const ConvGeometry& geometry = problem.geometry;
  const int64_t inputs = geometry.input_pixels() * geometry.input_channels();
  const int64_t channels = geometry.output_channels();
  auto sequence = std::make_unique<Sequence>();
  sequence->set_name(std::string(variant.name));
  const auto bytes = sequence->add_temporary(inputs);
  std::vector<Sequence::Place> sums(2);
  for (int i = 0; i < 2; ++i) {
    const Byte byte = i == 0 ? kHigh : kLow;
    const Convolution half = on_byte(problem, byte);
    auto kernel = largest_sum(half) <= INT32_MAX ? make_convolution(half) : nullptr;
    if (!kernel) return nullptr;
    sums[i] = sequence->add_temporary(geometry.output_pixels() * channels * kWordBytes);
    sequence->add(make_range_kernel("extract", byte, extract, inputs, 1), {Sequence::kInput},
                  bytes);
    sequence->add(std::move(kernel), {bytes}, sums[i]);
  }
  // In the order of Element.
  constexpr RangeLoop<Convolution> kLoops[] = {combine<int8_t>, combine<int16_t>, combine<int32_t>,
                                               combine<int64_t>};
  const RangeLoop<Convolution> loop = kLoops[static_cast<int>(problem.output)];
  sequence->add(make_range_kernel("combine", problem, loop, geometry.output_pixels(), channels),
                sums, Sequence::kOutput);
  return sequence;
}

}  // namespace assay::kernels::conv
