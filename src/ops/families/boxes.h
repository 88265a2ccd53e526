#pragma once

#include <algorithm>

namespace assay::ops {

struct Box {
  float top, left, bottom, right;

  float area() const { return (bottom - top) * (right - left); }
};

inline float intersection_over_union(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float intersection = std::max(height, 0.0F) * std::max(width, 0.0F);
  return intersection / (a.area() + b.area() - intersection);
}

}  // namespace assay::ops
