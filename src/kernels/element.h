#pragma once

#include <cstdint>

namespace assay::kernels {

/// How a kernel's operand is stored.
enum class Element { kInt8, kInt16, kInt32, kInt64, kFloat16, kBfloat16, kFloat32 };

constexpr int64_t bytes_of(Element element) {
  switch (element) {
    case Element::kInt8:
      return 1;
    case Element::kInt16:
    case Element::kFloat16:
    case Element::kBfloat16:
      return 2;
    case Element::kInt32:
    case Element::kFloat32:
      return 4;
    case Element::kInt64:
      break;
  }
  return 8;
}

}  // namespace assay::kernels
