#pragma once

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"
#include "graph/elements.h"
#include "ops/builder.h"

namespace assay::testing {

/// Integers over their type's whole range, or from -`bound` to `bound` if that is less. Floats are
/// multiples of 1/8 from -4 to 4, so that short sums of them are exact.
inline Tensor random_tensor(Random& random, DType dtype, const Shape& shape,
                            int64_t bound = 1 << 20) {
  Tensor tensor(dtype, shape);
  for (int64_t i = 0; i < graph::element_count(shape); ++i) {
    if (is_float(dtype)) {
      graph::store_real(dtype, tensor.bytes().data(), i,
                        static_cast<double>(random.between(-32, 32)) / 8);
    } else {
      const int64_t value = random.between(std::max(graph::lowest_integer(dtype), -bound),
                                           std::min(graph::highest_integer(dtype), bound));
      graph::store_integer(dtype, tensor.bytes().data(), i, value);
    }
  }
  return tensor;
}

/// A graph under construction, with random inputs for it.
class RandomGraph {
 public:
  using ValueId = graph::ValueId;

  explicit RandomGraph(uint64_t seed) : random(seed) {}

  Random random;
  graph::Graph graph;
  ops::Builder builder{graph};
  std::vector<Tensor> inputs;

  ValueId input(DType dtype, const Shape& shape, int64_t bound = 1 << 20) {
    inputs.push_back(random_tensor(random, dtype, shape, bound));
    return builder.input("input" + std::to_string(inputs.size()), dtype, shape);
  }

  ValueId constant(DType dtype, const Shape& shape, int64_t bound = 1 << 20) {
    return builder.constant(random_tensor(random, dtype, shape, bound));
  }

  void output(ValueId value) { builder.output("output" + std::to_string(value), value); }

  /// Now and then makes `value` an output too, which must then not be fused away.
  ValueId sometimes_output(ValueId value) {
    if (random.one_in(6)) output(value);
    return value;
  }

  Shape shape(int64_t rank, int64_t longest = 9) {
    Shape result(rank);
    for (int64_t& extent : result) extent = random.one_in(4) ? 1 : random.between(2, longest);
    return result;
  }

  std::vector<int64_t> permutation(int64_t rank) {
    std::vector<int64_t> axes;
    for (int64_t axis = 0; axis < rank; ++axis)
      axes.insert(axes.begin() + random.between(0, axis), axis);
    return axes;
  }

  ValueId slice(ValueId value) {
    Shape start;
    Shape size;
    for (const int64_t extent : builder.shape(value)) {
      size.push_back(random.one_in(2) ? extent : random.between(1, extent));
      start.push_back(random.between(0, extent - size.back()));
    }
    return builder.slice(value, start, size);
  }

  /// A scale from half of 2^`exponent` up to that. Some are powers of two, which make ties.
  Scale scale(int exponent) {
    const int64_t multiplier = random.one_in(4) ? 1 << 30 : random.between(1 << 30, INT32_MAX);
    return {static_cast<int32_t>(multiplier), 31 - exponent};
  }

  /// With a random rounding, and random zero points where they are allowed.
  ValueId rescale(ValueId value, DType dtype, int exponent) {
    const auto zero_point = [&](DType of) {
      return of == DType::kInt8 ? random.between(-128, 127) : 0;
    };
    return builder.rescale(value, dtype,
                           {.scales = {scale(exponent)},
                            .rounding = random.pick({Rounding::kSingle, Rounding::kDouble}),
                            .input_zp = zero_point(builder.dtype(value)),
                            .output_zp = zero_point(dtype)});
  }

  ValueId clamp(ValueId value) {
    const auto lowest = static_cast<double>(random.pick({-128, -128, -9}));
    return builder.clamp(value, lowest, random.pick({127, 127, 30}));
  }
};

}  // namespace assay::testing
