// Interval arithmetic on the values that a tensor can hold.
#pragma once

#include <algorithm>

#include "base/fixed_point.h"
#include "graph/elements.h"

namespace assay::ops {

/// Holds any sum or product of two int64 values.
__extension__ using Wide = __int128;

/// All integers from `lowest` to `highest`. Of floats only `has_nan` is known, and both ends are 0.
struct Interval {
  Wide lowest = 0;
  Wide highest = 0;
  bool has_nan = false;

  static Interval point(Wide value) { return {value, value}; }
  static Interval of_bits(int bits) {
    return {-(Wide{1} << (bits - 1)), (Wide{1} << (bits - 1)) - 1};
  }
  static Interval of(DType dtype) {
    if (is_float(dtype)) return {.has_nan = true};
    return {graph::lowest_integer(dtype), graph::highest_integer(dtype)};
  }

  bool contains(Wide value) const { return lowest <= value && value <= highest; }
  bool lies_in(const Interval& other) const {
    return other.contains(lowest) && other.contains(highest);
  }

  /// Where each value ends up once it is clamped to `bounds`.
  Interval clamped(const Interval& bounds) const {
    return {std::clamp(lowest, bounds.lowest, bounds.highest),
            std::clamp(highest, bounds.lowest, bounds.highest)};
  }

  bool operator==(const Interval&) const = default;
};

/// Grows to hold what it is shown, in the 64 bits that a loop over many channels can afford.
class Extent {
 public:
  void include(int64_t lowest, int64_t highest) {
    lowest_ = std::min(lowest_, lowest);
    highest_ = std::max(highest_, highest);
  }

  /// Of none, 0 alone.
  Interval interval() const {
    return lowest_ <= highest_ ? Interval{lowest_, highest_} : Interval{};
  }

 private:
  int64_t lowest_ = INT64_MAX;
  int64_t highest_ = INT64_MIN;
};

/// The least interval that holds both.
inline Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
}

/// The results of a function that only rises or only falls with each of its two arguments.
template <class Function>
Interval at_corners(const Interval& a, const Interval& b, const Function& function) {
  const auto [lowest, highest] =
      std::minmax<Wide>({function(a.lowest, b.lowest), function(a.lowest, b.highest),
                         function(a.highest, b.lowest), function(a.highest, b.highest)});
  return {lowest, highest};
}

inline Interval operator+(const Interval& a, const Interval& b) {
  return {a.lowest + b.lowest, a.highest + b.highest};
}
inline Interval operator-(const Interval& a) { return {-a.highest, -a.lowest}; }
inline Interval operator-(const Interval& a, const Interval& b) { return a + -b; }
inline Interval operator*(const Interval& a, const Interval& b) {
  return at_corners(a, b, [](Wide x, Wide y) { return x * y; });
}
inline Interval operator+(const Interval& a, Wide b) { return a + Interval::point(b); }
inline Interval operator-(const Interval& a, Wide b) { return a - Interval::point(b); }
inline Interval operator*(const Interval& a, Wide b) { return a * Interval::point(b); }

inline Interval scaled(const Interval& values, Scale scale, Rounding rounding) {
  return {apply_scale(static_cast<int64_t>(values.lowest), scale, rounding),
          apply_scale(static_cast<int64_t>(values.highest), scale, rounding)};
}

/// The same bits, read as unsigned numbers.
inline Interval as_unsigned(const Interval& values, int bits) {
  if (values.lowest >= 0) return values;
  return values.highest < 0 ? values + (Wide{1} << bits) : Interval{0, (Wide{1} << bits) - 1};
}

}  // namespace assay::ops
