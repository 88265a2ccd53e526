#include "graph/elements.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay::graph {

int64_t lowest_integer(DType dtype) {
  return dtype == DType::kBool || is_unsigned(dtype) ? 0 : -highest_integer(dtype) - 1;
}

int64_t highest_integer(DType dtype) {
  const int value_bits = bits_of(dtype) - (dtype == DType::kBool || is_unsigned(dtype) ? 0 : 1);
  return std::numeric_limits<int64_t>::max() >> std::max(63 - value_bits, 0);
}

bool is_unsigned(DType dtype) { return as_signed(dtype) != dtype; }

bool numpy_lacks(DType dtype) {
  return is_float(dtype) && (size_of(dtype) == 1 || dtype == DType::kBFloat16);
}

DType as_signed(DType dtype) {
  switch (dtype) {
    case DType::kUint8:
      return DType::kInt8;
    case DType::kUint16:
      return DType::kInt16;
    case DType::kUint32:
      return DType::kInt32;
    case DType::kUint64:
      return DType::kInt64;
    default:
      return dtype;
  }
}

const FloatFormat* float_format(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return &kBinary32;
    case DType::kFloat16:
      return &kBinary16;
    case DType::kBFloat16:
      return &kBrain16;
    case DType::kFloat8E4M3:
      return &kE4M3;
    case DType::kFloat8E5M2:
      return &kE5M2;
    case DType::kFloat6E2M3:
      return &kE2M3;
    case DType::kFloat6E3M2:
      return &kE3M2;
    case DType::kFloat4E2M1:
      return &kE2M1;
    default:
      return nullptr;
  }
}

void store_integer(DType dtype, void* array, int64_t index, int64_t value) {
  switch (size_of(dtype)) {
    case 1:
      return store(array, index, static_cast<int8_t>(value));
    case 2:
      return store(array, index, static_cast<int16_t>(value));
    case 4:
      return store(array, index, static_cast<int32_t>(value));
    default:
      return store(array, index, value);
  }
}

double load_real(DType dtype, const void* array, int64_t index) {
  switch (dtype) {
    case DType::kFloat32:
      return load<float>(array, index);
    case DType::kFloat64:
      return load<double>(array, index);
    case DType::kFloat16:
    case DType::kBFloat16:
      return float_format(dtype)->decode(load<uint16_t>(array, index));
    case DType::kFloat8E8M0:
      return decode_e8m0(load<uint8_t>(array, index));
    case DType::kMxInt8:
      return load<int8_t>(array, index) / 64.0;
    case DType::kUint64:
      return static_cast<double>(load<uint64_t>(array, index));
    default:
      if (const FloatFormat* format = float_format(dtype)) {
        return format->decode(load<uint8_t>(array, index));
      }
      return static_cast<double>(load_integer(dtype, array, index));
  }
}

void store_real(DType dtype, void* array, int64_t index, double value) {
  switch (dtype) {
    case DType::kFloat32:
      return store(array, index, static_cast<float>(value));
    case DType::kFloat64:
      return store(array, index, value);
    case DType::kFloat8E8M0:
      return store(array, index, encode_e8m0(value));
    case DType::kMxInt8: {
      const double steps = std::isnan(value) ? 0 : std::nearbyint(value * 64);
      return store(array, index, static_cast<int8_t>(std::clamp(steps, -128.0, 127.0)));
    }
    default:
      return store_integer(dtype, array, index, float_format(dtype)->encode(value));
  }
}

}  // namespace assay::graph
