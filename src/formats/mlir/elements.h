// The values of constants. MLIR gives each element whole bytes, and may give one for all.
#pragma once

#include <string>

#include "formats/mlir/ir.h"
#include "formats/mlir/scanner.h"

namespace assay::formats::mlir {

inline size_t raw_size(DType dtype) { return dtype == DType::kInt48 ? 6 : size_of(dtype); }

/// Reads a number, `true` or `false` as an element of this type.
uint64_t take_bits(Scanner& scanner, DType dtype);

/// Reads what `dense<...>` holds, for a tensor of a type that Assay has.
Bytes take_elements(Scanner& scanner, const Type& type);

/// Such data as a TOSA file would hold it. Throws FileError unless it suits the type.
Bytes packed_elements(DType dtype, int64_t count, const Bytes& raw);

}  // namespace assay::formats::mlir
