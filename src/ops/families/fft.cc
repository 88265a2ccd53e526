#include "ops/families/fft.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "base/interrupt.h"
#include "ops/bounds.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

struct Twiddle {
  double cosine;
  double sine;
};

void check_transform(Check& check, bool real_input) {
  check.expect_rank(0, 3);
  Shape shape = check.input(0).shape();
  if (!real_input) check.expect_shape(1, shape);
  for (const int64_t size : {shape[1], shape[2]}) {
    check.error_if(!std::has_single_bit(static_cast<uint64_t>(size)),
                   "the height and width must be powers of two, but one is {}", size);
    check.level_check("the height and width", size, check.level().kernel);
  }
  if (real_input) shape[2] = shape[2] / 2 + 1;
  check.infer(shape, 0);
  check.infer(shape, 1);
}

// Every angle is a multiple of a full turn over this, since both sizes are powers of two.
int64_t period(const Site& site) { return std::max(site.input(0).dim(1), site.input(0).dim(2)); }

size_t twiddle_bytes(const Site& site) { return period(site) * sizeof(Twiddle); }

// `product` multiplies a value with a twiddle factor, and `left_out` stands for one that the
// specification skips.
template <class Product, class LeftOut>
void transform(const Call& call, const Product& product, const LeftOut& left_out) {
  const bool real_input = call.inputs().size() == 1;
  const int64_t height = call.input(0).dim(1), width = call.input(0).dim(2);
  const int64_t steps = period(call), columns = call.output().dim(2);
  const double turn = (call.attributes().get(attr::kInverse) ? -2 : 2) * std::numbers::pi;
  auto* twiddles = reinterpret_cast<Twiddle*>(call.scratch());
  for (int64_t i = 0; i < steps; ++i) {
    const double angle = turn * static_cast<double>(i) / static_cast<double>(steps);
    twiddles[i] = {std::cos(angle), std::sin(angle)};
  }

  const int64_t row_step = steps / height, column_step = steps / width;
  for (int64_t offset = 0; offset < call.output().size(); ++offset) {
    poll_interrupt();
    const int64_t ox = offset % columns, oy = offset / columns % height;
    int64_t source = offset / columns / height * height * width;
    double real = 0, imaginary = 0;
    for (int64_t iy = 0; iy < height; ++iy) {
      for (int64_t ix = 0; ix < width; ++ix, ++source) {
        const int64_t ay = iy * oy * row_step, ax = ix * ox * column_step;
        const auto [cosine, sine] = twiddles[(ay + ax) & (steps - 1)];
        const double x = call.input(0).real(source);
        if (real_input) {
          real += product(x, cosine);
          // The specification leaves out the products with the sine of whole half turns.
          imaginary += ((2 * ay | 2 * ax) & (steps - 1)) != 0 ? product(x, -sine) : left_out(x);
        } else {
          const double y = call.input(1).real(source);
          real += product(x, cosine) + product(y, sine);
          imaginary += product(y, cosine) + product(x, -sine);
        }
      }
    }
    call.output(0).set(offset, real);
    call.output(1).set(offset, imaginary);
  }
}

void run_transform(const Call& call) {
  transform(call, std::multiplies(), [](double) { return 0.0; });
}

}  // namespace

void sum_transform_magnitudes(const Call& call) {
  const double least = kBinary32.smallest_normal();
  transform(
      call, [&](double x, double factor) { return x * std::max(std::abs(factor), least); },
      [&](double x) { return x * least; });
}

std::vector<Operator> fft_operators() {
  return {
      {Op::kFft2d,
       "input_real: T, input_imag: T -> output_real: T, output_imag: T",
       {{"float32"}},
       [](Check& check) { check_transform(check, false); },
       run_transform,
       {.needs = "EXT-FFT",
        .attributes = {attr::kInverse, attr::kLocalBound},
        .range = any_value,
        .error_bound = bound_transform,
        .scratch_bytes = twiddle_bytes}},
      {Op::kRfft2d,
       "input_real: T -> output_real: T, output_imag: T",
       {{"float32"}},
       [](Check& check) { check_transform(check, true); },
       run_transform,
       {.needs = "EXT-FFT",
        .attributes = {attr::kLocalBound},
        .range = any_value,
        .error_bound = bound_transform,
        .scratch_bytes = twiddle_bytes}},
  };
}

}  // namespace assay::ops
