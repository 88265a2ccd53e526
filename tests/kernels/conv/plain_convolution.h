// A convolution with its operands, and plain loops to judge a kernel by.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "base/random.h"
#include "kernels/conv/convolution.h"

namespace assay::testing {

/// A tensor of any element type. Doubles hold all values that tests use.
struct RandomArray {
  kernels::Element element;
  std::vector<double> values;

  /// Integers over their whole range, or floats from -1 to 1.
  static RandomArray random(Random& random, kernels::Element element, int64_t count);
  static RandomArray from_bytes(kernels::Element element, const std::vector<std::byte>& bytes);
  std::vector<std::byte> bytes() const;
};

/// A sum in double, and the sum of its terms' magnitudes.
struct PlainSum {
  double value = 0;
  double magnitude = 0;
};

struct ConvolutionCase {
  kernels::Convolution problem;  // Without its pointer to the weights.
  RandomArray input;
  RandomArray weights;
  bool constant_weights = true;

  /// With operands over their whole range, and int32, int64 or float outputs.
  static ConvolutionCase make(Random& random, const kernels::ConvGeometry& geometry,
                              kernels::Element input);

  std::unique_ptr<kernels::Kernel> kernel(std::string_view variant = {}) const;
  std::vector<PlainSum> plain_sums() const;
};

/// Runs `kernel` with an unmapped page after every buffer.
RandomArray run_guarded(const kernels::Kernel& kernel, const RandomArray& first,
                        const RandomArray& second, kernels::Element output, int64_t outputs,
                        int threads);

/// Integers must be equal. Floats must meet TOSA's limits for dot products of `terms` terms.
::testing::AssertionResult agrees(const kernels::Convolution& problem, int64_t terms,
                                  const std::vector<PlainSum>& sums, const RandomArray& output);

/// Runs `kernel` on `test`, and judges it against `sums`.
::testing::AssertionResult computes(const kernels::Kernel& kernel, const ConvolutionCase& test,
                                    const std::vector<PlainSum>& sums);

kernels::ConvAxis random_axis(Random& random, int64_t longest);

/// Calls `visit(input pixel, output pixel, tap)` wherever a tap of `geometry` is inside its input.
void for_each_tap(const kernels::ConvGeometry& geometry,
                  FunctionRef<void(int64_t, int64_t, const std::array<int64_t, 3>&)> visit);

}  // namespace assay::testing
