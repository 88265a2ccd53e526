// Arithmetic on sizes, which may come from an untrusted file.
#pragma once

#include <cstddef>
#include <cstdint>

namespace assay {

/// Scratch memory, and every tensor in the arena, starts on a multiple of this.
inline constexpr size_t kAlignment = 64;

[[noreturn]] void throw_size_overflow(int64_t a, char operation, int64_t b);

/// These throw LimitError on overflow.
inline int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw_size_overflow(a, '+', b);
  return sum;
}

inline int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw_size_overflow(a, '*', b);
  return product;
}

/// For `value` >= 0 and `divisor` > 0.
constexpr int64_t divide_up(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Rounds towards minus infinity, for `divisor` > 0.
constexpr int64_t divide_down(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace assay
