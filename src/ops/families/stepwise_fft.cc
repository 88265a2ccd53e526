// The FFT of real rows that rounds after every product, in the order of KISS FFT, which TFLite
// Micro uses. On integers each stage divides by its radix, so that the result is the spectrum over
// the length.
#include <bit>
#include <cmath>
#include <numbers>

#include "ops/families.h"

namespace assay::ops {
namespace {

template <class T>
class Transform {
 public:
  struct Complex {
    T real;
    T imaginary;
  };

  /// `scratch` holds three times `half` of them.
  Transform(int64_t half, bool is_inverse, std::byte* scratch)
      : half_(half),
        is_inverse_(is_inverse),
        twiddles_(reinterpret_cast<Complex*>(scratch)),
        outer_twiddles_(twiddles_ + half),
        packed_(outer_twiddles_ + half) {
    const auto size = static_cast<double>(half);
    for (int64_t i = 0; i < half; ++i) {
      twiddles_[i] = turn(-2 * std::numbers::pi * static_cast<double>(i) / size);
      outer_twiddles_[i] = turn(-std::numbers::pi * (static_cast<double>(i) / size + 0.5));
    }
  }

  /// Pairs of samples are transformed as complex numbers, whose spectrum is then unfolded.
  void forward(const Complex* samples, Complex* spectrum) const {
    transform(samples, 1, packed_, half_);
    const Complex level = over(packed_[0], 2);
    spectrum[0] = {add(level.real, level.imaginary), 0};
    spectrum[half_] = {subtract(level.real, level.imaginary), 0};
    for (int64_t k = 1; k <= half_ / 2; ++k) {
      const auto [even, odd] = mirror(packed_, k);
      spectrum[k] = {halve(Wide{even.real} + odd.real),
                     halve(Wide{even.imaginary} + odd.imaginary)};
      spectrum[half_ - k] = {halve(Wide{even.real} - odd.real),
                             halve(Wide{odd.imaginary} - even.imaginary)};
    }
  }

  void inverse(const Complex* spectrum, Complex* samples) const {
    const T first = spectrum[0].real, last = spectrum[half_].real;
    packed_[0] = over({add(first, last), subtract(first, last)}, 2);
    for (int64_t k = 1; k <= half_ / 2; ++k) {
      const auto [even, odd] = mirror(spectrum, k);
      packed_[k] = add(even, odd);
      packed_[half_ - k] = conjugate(subtract(even, odd));
    }
    transform(packed_, 1, samples, half_);
    if constexpr (!kIsFixed) {
      const auto length = static_cast<T>(2 * half_);
      for (int64_t i = 0; i < half_; ++i)
        samples[i] = {samples[i].real / length, samples[i].imaginary / length};
    }
  }

 private:
  static constexpr bool kIsFixed = std::is_integral_v<T>;
  static constexpr int kBits = 8 * sizeof(T) - 1;
  using Wide = std::conditional_t<kIsFixed, int64_t, T>;

  static T add(T a, T b) { return static_cast<T>(Wide{a} + b); }
  static T subtract(T a, T b) { return static_cast<T>(Wide{a} - b); }
  static Complex add(Complex a, Complex b) {
    return {add(a.real, b.real), add(a.imaginary, b.imaginary)};
  }
  static Complex subtract(Complex a, Complex b) {
    return {subtract(a.real, b.real), subtract(a.imaginary, b.imaginary)};
  }
  static Complex conjugate(Complex a) { return {a.real, subtract(T{0}, a.imaginary)}; }

  static T round(Wide product) {
    if constexpr (kIsFixed) product = (product + (Wide{1} << (kBits - 1))) >> kBits;
    return static_cast<T>(product);
  }

  // The sum has the 32 bits of C's int.
  static T halve(Wide sum) {
    if constexpr (kIsFixed) {
      return static_cast<T>(static_cast<int32_t>(sum) >> 1);
    } else {
      return sum / 2;
    }
  }

  static Complex over(Complex a, [[maybe_unused]] int radix) {
    if constexpr (kIsFixed) {
      const Wide factor = std::numeric_limits<T>::max() / radix;
      return {round(a.real * factor), round(a.imaginary * factor)};
    } else {
      return a;
    }
  }

  static Complex multiply(Complex a, Complex b) {
    return {round(Wide{a.real} * b.real - Wide{a.imaginary} * b.imaginary),
            round(Wide{a.real} * b.imaginary + Wide{a.imaginary} * b.real)};
  }

  Complex turn(double angle) const {
    const auto number = [](double real) {
      return static_cast<T>(kIsFixed ? std::floor(0.5 + std::numeric_limits<T>::max() * real)
                                     : real);
    };
    if (is_inverse_) angle = -angle;
    return {number(std::cos(angle)), number(std::sin(angle))};
  }

  std::pair<Complex, Complex> mirror(const Complex* values, int64_t k) const {
    const Complex near = over(values[k], 2), far = over(conjugate(values[half_ - k]), 2);
    return {add(near, far), multiply(subtract(near, far), outer_twiddles_[k])};
  }

  // Decimation in time, by fours while that is possible.
  void transform(const Complex* input, int64_t stride, Complex* output, int64_t length) const {
    if (length == 1) return void(*output = *input);
    const int radix = length % 4 == 0 ? 4 : 2;
    const int64_t part = length / radix;
    for (int i = 0; i < radix; ++i)
      transform(input + i * stride, stride * radix, output + i * part, part);
    for (int64_t k = 0; k < part; ++k) {
      Complex* at = output + k;
      const auto term = [&](int i) {
        return multiply(over(at[i * part], radix), twiddles_[i * k * stride]);
      };
      const Complex first = over(at[0], radix), second = term(1);
      if (radix == 2) {
        at[0] = add(first, second);
        at[part] = subtract(first, second);
        continue;
      }
      const Complex third = term(2), fourth = term(3);
      const Complex evens = add(first, third), odds = add(second, fourth);
      const Complex rest = subtract(first, third), across = subtract(second, fourth);
      const Complex turned = conjugate({across.imaginary, across.real});
      at[0] = add(evens, odds);
      at[2 * part] = subtract(evens, odds);
      at[is_inverse_ ? 3 * part : part] = add(rest, turned);
      at[is_inverse_ ? part : 3 * part] = subtract(rest, turned);
    }
  }

  int64_t half_;
  bool is_inverse_;
  Complex* twiddles_;
  Complex* outer_twiddles_;
  Complex* packed_;
};

void check_stepwise_fft(Check& check) {
  check.expect_rank(0, 2);
  const bool is_inverse = check.attributes().get(attr::kInverse);
  const int64_t length = check.input(0).dim(1) - (is_inverse ? 2 : 0);
  check.error_if(length < 4 || !std::has_single_bit(static_cast<uint64_t>(length)),
                 "the length must be a power of two, from 4 up, but is {}", length);
  check.infer({check.input(0).dim(0), length + (is_inverse ? 0 : 2)});
}

template <class T>
void transform_rows(const Call& call) {
  using Complex = typename Transform<T>::Complex;
  const bool is_inverse = call.attributes().get(attr::kInverse);
  const int64_t from = call.input(0).dim(1) / 2, to = call.output().dim(1) / 2;
  const Transform<T> transform(std::min(from, to), is_inverse, call.scratch());
  for (int64_t row = 0; row < call.input(0).dim(0); ++row) {
    const Complex* input = reinterpret_cast<const Complex*>(call.input(0).data()) + row * from;
    Complex* output = reinterpret_cast<Complex*>(call.output().data()) + row * to;
    is_inverse ? transform.inverse(input, output) : transform.forward(input, output);
  }
}

void run_stepwise_fft(const Call& call) {
  const DType dtype = call.input(0).dtype();
  if (dtype == DType::kInt16) return transform_rows<int16_t>(call);
  if (dtype == DType::kInt32) return transform_rows<int32_t>(call);
  dtype == DType::kFloat32 ? transform_rows<float>(call) : transform_rows<double>(call);
}

}  // namespace

std::vector<Operator> stepwise_fft_operators() {
  return {
      // A spectrum has the real and imaginary parts of its frequencies in turn.
      {Op::kStepwiseFft,
       "rows: T -> output: T",
       {{"int16|int32|float32"}},
       check_stepwise_fft,
       run_stepwise_fft,
       {.needs = kExtra,
        .attributes = {attr::kInverse},
        .range = any_value,
        .scratch_bytes =
            [](const Site& site) { return 3 * sizeof(double) * site.input(0).dim(1); }}},
  };
}

}  // namespace assay::ops
