#include "formats/mlir/ir.h"

#include <algorithm>

#include "base/fail.h"
#include "base/fixed_point.h"
#include "base/text.h"
#include "graph/elements.h"

namespace assay::formats::mlir {
namespace {

using enum DType;

// The first name of a type is the one that is written.
constexpr std::pair<std::string_view, DType> kElementNames[] = {{"i8", kInt8},
                                                                {"i32", kInt32},
                                                                {"f32", kFloat32},
                                                                {"index", kShape},
                                                                {"i1", kBool},
                                                                {"i4", kInt4},
                                                                {"i16", kInt16},
                                                                {"i48", kInt48},
                                                                {"i64", kInt64},
                                                                {"f16", kFloat16},
                                                                {"bf16", kBFloat16},
                                                                {"f64", kFloat64},
                                                                {"ui8", kUint8},
                                                                {"ui16", kUint16},
                                                                {"ui32", kUint32},
                                                                {"ui64", kUint64},
                                                                {"f8E4M3FN", kFloat8E4M3},
                                                                {"f8E5M2", kFloat8E5M2},
                                                                {"f8E8M0FNU", kFloat8E8M0},
                                                                {"f6E2M3FN", kFloat6E2M3},
                                                                {"f6E3M2FN", kFloat6E3M2},
                                                                {"f4E2M1FN", kFloat4E2M1},
                                                                {"mxi8", kMxInt8},
                                                                {"tosa.mxint8", kMxInt8}};

}  // namespace

const Attribute* find(const Dictionary& dictionary, std::string_view name) {
  const auto found = std::ranges::find(dictionary, name, &NamedAttribute::name);
  return found == dictionary.end() ? nullptr : found->value;
}

const Attribute* find(const Dictionary& dictionary, std::string_view name, Attribute::Kind kind) {
  const Attribute* attribute = find(dictionary, name);
  return attribute != nullptr && attribute->kind == kind ? attribute : nullptr;
}

Type element_type(std::string_view name) {
  const std::string_view signless = name.starts_with("si") ? name.substr(1) : name;
  for (const auto& [spelling, dtype] : kElementNames) {
    if (spelling == signless) return {Type::Kind::kElement, dtype, name};
  }
  return {.name = name};
}

Type tensor_type(const Type& element, Shape shape, bool ranked) {
  if (shape.size() > kMostDimensions)
    fail<LimitError>("a tensor exceeds the limit of {} dimensions", kMostDimensions);
  return {Type::Kind::kTensor,
          element.kind == Type::Kind::kElement ? element.dtype : std::nullopt,
          element.name,
          element.block_scaled,
          element.scales,
          std::move(shape),
          ranked};
}

std::string_view element_name(DType dtype) {
  for (const auto& [spelling, named] : kElementNames) {
    if (named == dtype) return spelling;
  }
  fail<UnsupportedError>("MLIR has no type {}", name_of(dtype));
}

Attribute number_from_bits(DType dtype, uint64_t bits) {
  if (is_float(dtype))
    return {.kind = Attribute::Kind::kReal, .real = graph::load_real(dtype, &bits, 0)};
  const int64_t integer = graph::load_integer(dtype, &bits, 0);
  const bool is_padded = dtype == kInt4 || dtype == kInt48;
  return {.kind = Attribute::Kind::kInteger,
          .integer = is_padded ? wrap(integer, bits_of(dtype)) : integer};
}

Deeper::Deeper(int& depth) : depth_(depth) {
  if (depth >= kMostDepth)
    fail<LimitError>("regions, attributes or types nest deeper than the limit of {}", kMostDepth);
  ++depth;
}

void refuse_other_dialect(std::string_view operation) {
  fail<UnsupportedError>(
      "the operator {} is of another dialect than TOSA, which Assay does not run",
      quote(operation));
}

void refuse_old_dialect(std::string_view sign) {
  fail<UnsupportedError>(
      "this is the dialect from before TOSA 1.0, as {}; Assay reads that of LLVM 21 and later",
      sign);
}

}  // namespace assay::formats::mlir
