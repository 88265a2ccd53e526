// Single elements of arrays whose type is known only at run time.
#pragma once

#include <cstdint>
#include <cstring>

#include "assay/dtype.h"
#include "base/narrow_float.h"

namespace assay::graph {

/// The range of an integer type or of bool. That of uint64 is cut off at int64's.
int64_t lowest_integer(DType dtype);
int64_t highest_integer(DType dtype);

bool is_unsigned(DType dtype);

/// Such a type travels in NumPy arrays as unsigned integers of its size.
bool numpy_lacks(DType dtype);

/// The signed type of the same size, which is how a graph holds unsigned data. Others stay.
DType as_signed(DType dtype);

/// Null for integers, float64, mxint8 and float8_e8m0fnu.
const FloatFormat* float_format(DType dtype);

template <class T>
T load(const void* array, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(void* array, int64_t index, T value) {
  std::memcpy(static_cast<char*>(array) + index * sizeof(T), &value, sizeof(T));
}

/// For a type that is not a float.
inline int64_t load_integer(DType dtype, const void* array, int64_t index) {
  switch (dtype) {
    case DType::kBool:
      return load<uint8_t>(array, index) != 0 ? 1 : 0;
    case DType::kInt4:
    case DType::kInt8:
      return load<int8_t>(array, index);
    case DType::kInt16:
      return load<int16_t>(array, index);
    case DType::kInt32:
      return load<int32_t>(array, index);
    case DType::kUint8:
      return load<uint8_t>(array, index);
    case DType::kUint16:
      return load<uint16_t>(array, index);
    case DType::kUint32:
      return load<uint32_t>(array, index);
    default:
      return load<int64_t>(array, index);
  }
}

/// For a type that is not a float. Keeps the low bits.
void store_integer(DType dtype, void* array, int64_t index, int64_t value);

/// For any type.
double load_real(DType dtype, const void* array, int64_t index);

/// For a float type. Rounds to nearest, ties to even.
void store_real(DType dtype, void* array, int64_t index, double value);

}  // namespace assay::graph
