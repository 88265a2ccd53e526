// What the reference loops of several families share about numbers.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "base/fixed_point.h"
#include "ops/call.h"
#include "ops/check.h"

namespace assay::ops {

/// Calls `loop(double{})` for a float operand and `loop(int64_t{})` for any other.
template <class Loop>
void with_number_type(const Operand& operand, const Loop& loop) {
  if (operand.is_float()) {
    loop(double{});
  } else {
    loop(int64_t{});
  }
}

/// The zero point in an input of shape [1], or 0 while it is not known. Only int8 may have one.
int64_t zero_point(const Site& site, size_t input);
void check_zero_point(const Check& check, size_t input);

inline int input_bits(const Site& site) { return bits_of(site.input(0).dtype()); }

/// The attributes with which an extra operator scales as TFLite does.
inline Scale stated_scale(const graph::Attributes& attributes) {
  return {static_cast<int32_t>(attributes.get(attr::kMultiplier)),
          static_cast<int32_t>(attributes.get(attr::kShift))};
}

inline Rounding stated_rounding(const graph::Attributes& attributes,
                                const graph::Key<bool>& flag = attr::kDoubleRound) {
  return attributes.get(flag) ? Rounding::kDouble : Rounding::kSingle;
}

/// apply_max_s and apply_min_s under a node's nan_mode.
class Extremum {
 public:
  enum Kind { kMaximum, kMinimum };

  Extremum(Kind kind, const Site& site)
      : kind_(kind), ignores_nan_(site.attributes().get(attr::kNanMode) == NanMode::kIgnore) {}

  template <class Number>
  Number operator()(Number a, Number b) const {
    if constexpr (std::is_floating_point_v<Number>) {
      if (std::isnan(a)) return ignores_nan_ ? b : a;
      if (std::isnan(b)) return ignores_nan_ ? a : b;
    }
    return (a >= b) == (kind_ == kMaximum) ? a : b;
  }

 private:
  Kind kind_;
  bool ignores_nan_;
};

/// The sum of (a - a_zp) * (b - b_zp) over runs of two tensors. Integer sums fail a REQUIRE as soon
/// as they leave the accumulator.
template <class Number>
class DotProduct {
 public:
  DotProduct(const Site& site, const Operand& a, int64_t a_zp, const Operand& b, int64_t b_zp)
      : site_(site),
        a_(a),
        b_(b),
        a_zp_(static_cast<Number>(a_zp)),
        b_zp_(static_cast<Number>(b_zp)),
        bits_(bits_of(site.output_type().dtype)) {}

  /// `sum` plus `count` products. The run of `a` is dense, and that of `b` takes steps of `b_step`.
  Number accumulate(Number sum, int64_t a_offset, int64_t b_offset, int64_t count,
                    int64_t b_step = 1) const {
    const Run run{a_offset, b_offset, count, b_step};
    if constexpr (std::is_floating_point_v<Number>) {
      using enum DType;
      if (hold(kFloat32, kFloat32)) return add_run<float, float>(sum, run);
      if (hold(kFloat64, kFloat64)) return add_run<double, double>(sum, run);
      if (hold(kFloat64, kFloat32)) return add_run<double, float>(sum, run);
      if (hold(kFloat32, kFloat64)) return add_run<float, double>(sum, run);
    } else if (hold(DType::kInt8, DType::kInt8) && std::abs(sum) + count * 255 * 255 <= INT32_MAX) {
      return add_run<int8_t, int8_t>(sum, run);
    }
    for (int64_t i = 0; i < count; ++i) {
      const Number a = a_.get<Number>(a_offset + i) - a_zp_;
      const Number b = b_.get<Number>(b_offset + i * b_step) - b_zp_;
      sum = add(sum, a * b);
    }
    return sum;
  }

  Number add(Number a, Number b) const { return site_.add(a, b, bits_); }

 private:
  struct Run {
    int64_t a_offset, b_offset, count, b_step;
  };

  bool hold(DType a, DType b) const {
    return a_.storage() == a && b_.storage() == b && !a_.has_scales() && !b_.has_scales();
  }

  // The same sum for the commonest types, where no step can overflow: several times as fast.
  template <class A, class B>
  Number add_run(Number sum, Run run) const {
    for (int64_t i = 0; i < run.count; ++i) {
      sum += (graph::load<A>(a_.data(), run.a_offset + i) - a_zp_) *
             (graph::load<B>(b_.data(), run.b_offset + i * run.b_step) - b_zp_);
    }
    return sum;
  }

  const Site& site_;
  Operand a_;
  Operand b_;
  Number a_zp_;
  Number b_zp_;
  int bits_;
};

}  // namespace assay::ops
