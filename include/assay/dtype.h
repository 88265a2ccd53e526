#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

/// Element types. In memory every element takes whole bytes: int4 is held as an int8, int48 as an
/// int64, and a 4-bit or 6-bit float in the low bits of a byte. Any bool but 0 is true, and a
/// result has only 0 and 1.
enum class DType : uint8_t {
  kBool,
  kInt4,
  kInt8,
  kInt16,
  kInt32,
  kInt48,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kFloat8E4M3,
  kFloat8E5M2,
  kFloat8E8M0,  ///< A power of two: the scale of a block.
  kFloat6E2M3,
  kFloat6E3M2,
  kFloat4E2M1,
  kMxInt8,  ///< A signed byte over 64.
  kShape,   ///< TOSA's shape_t, held as int64.
};

/// NumPy's or ml_dtypes' name where there is one: "int8", "bfloat16", "float8_e4m3fn".
std::string_view name_of(DType dtype);
std::optional<DType> dtype_named(std::string_view name);

/// The bytes that one element takes in memory.
size_t size_of(DType dtype);

/// The bits that carry one element's value.
int bits_of(DType dtype);

/// Whether it holds fractions, as mxint8 does.
bool is_float(DType dtype);

}  // namespace assay
#pragma GCC visibility pop
