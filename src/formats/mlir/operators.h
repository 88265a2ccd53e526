// Between the operations of MLIR's TOSA dialect and the rows of the operator table.
#pragma once

#include <string>
#include <vector>

#include "formats/mlir/ir.h"
#include "formats/tosa/document.h"

namespace assay::formats::mlir {

/// What MLIR has are the rules of TOSA 1.1, which include those of 1.0.
inline constexpr tosa::Version kTosaVersion{.minor = 1, .draft = true};

/// An attribute that bytecode stores by its position.
struct Property {
  std::string_view name;
  bool is_optional = false;
};
using Properties = std::vector<Property>;

/// One for each form that an operation has had; none if Assay needs none of its attributes.
std::vector<Properties> property_layouts(std::string_view operation);

/// The operator and the attributes of an operation without regions. Throws UnsupportedError if it
/// is not TOSA's.
tosa::OperatorEntry entry_of(const Operation& op);

/// The inverse: "pad = array<i64: 1, 1>" and so on. `dtype` is that of the first operand.
std::vector<std::string> attribute_texts(const tosa::OperatorEntry& entry, DType dtype);

/// A number as an element of this type.
std::string literal_of(DType dtype, const void* elements, int64_t index);

}  // namespace assay::formats::mlir
