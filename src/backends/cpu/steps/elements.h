#pragma once

#include <optional>

#include "graph/tensor_type.h"
#include "kernels/element.h"

namespace assay::cpu {

/// Empty for a type that kernels do not compute in. A Boolean is an int8.
inline std::optional<kernels::Element> element_of(const graph::TensorType& type) {
  using kernels::Element;
  switch (type.dtype) {
    case DType::kBool:
    case DType::kInt8:
      return Element::kInt8;
    case DType::kInt16:
      return Element::kInt16;
    case DType::kInt32:
      return Element::kInt32;
    case DType::kInt64:
      return Element::kInt64;
    case DType::kFloat16:
      return Element::kFloat16;
    case DType::kBFloat16:
      return Element::kBfloat16;
    case DType::kFloat32:
      return Element::kFloat32;
    default:
      return std::nullopt;
  }
}

/// As element_of, but also for int4 and int48, which are stored in wider types.
inline std::optional<kernels::Element> storage_of(const graph::TensorType& type) {
  if (type.block_scaled) return std::nullopt;
  if (type.dtype == DType::kInt4) return kernels::Element::kInt8;
  return type.dtype == DType::kInt48 ? kernels::Element::kInt64 : element_of(type);
}

}  // namespace assay::cpu
