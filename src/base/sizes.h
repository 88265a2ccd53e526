// Arithmetic on sizes, which may come from an untrusted file.
#pragma once

#include <cstdint>

namespace assay {

/// These throw LimitError on overflow.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_multiply(int64_t a, int64_t b);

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
