#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <vector>

namespace assay {

/// SplitMix64. A seed gives the same values with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  /// Both bounds can come.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(bits() % static_cast<uint64_t>(high - low + 1));
  }

  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }

  bool one_in(int64_t n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  template <class T>
  std::vector<T> values(size_t count, std::type_identity_t<T> low, std::type_identity_t<T> high) {
    std::vector<T> result(count);
    for (T& value : result) {
      if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(real(low, high));
      } else {
        value = static_cast<T>(between(low, high));
      }
    }
    return result;
  }

  /// Integers of up to 32 bits over their whole range; floats from -1 to 1.
  template <class T>
  std::vector<T> values(size_t count) {
    if constexpr (std::is_floating_point_v<T>) {
      return values<T>(count, -1, 1);
    } else {
      return values<T>(count, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
    }
  }

 private:
  uint64_t state_;
};

}  // namespace assay
