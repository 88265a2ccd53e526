// The numbers, names and slots of TOSA's FlatBuffers schemas.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/tosa/document.h"

namespace assay::formats::tosa {

/// The names of an enum, by number. A number that has none is empty.
using Enumerators = std::span<const std::string_view>;

/// The name of `number`, or the number in decimal if it has none.
std::string enumerator_name(uint64_t number, Enumerators names);

/// A field of a table: its slot in a binary file and its key in a text one.
struct Field {
  int slot;
  std::string_view name;
};

namespace graph_field {
inline constexpr Field kVersion{0, "version"}, kRegions{1, "regions"}, kBlocks{1, "blocks"};
}
namespace version_field {
inline constexpr Field kMajor{0, "_major"}, kMinor{1, "_minor"}, kPatch{2, "_patch"},
    kDraft{3, "_draft"};
}
namespace region_field {
inline constexpr Field kName{0, "name"}, kBlocks{1, "blocks"};
}
namespace block_field {
inline constexpr Field kName{0, "name"}, kOperators{1, "operators"}, kTensors{2, "tensors"},
    kInputs{3, "inputs"}, kOutputs{4, "outputs"}, kShapes{5, "shapes"};
}
namespace operator_field {
inline constexpr Field kOp{0, "op"}, kAttributeType{1, "attribute_type"},
    kAttribute{2, "attribute"}, kInputs{3, "inputs"}, kOutputs{4, "outputs"},
    kLocation{5, "location"};
}
namespace location_field {
inline constexpr Field kText{0, "text"};
}
namespace tensor_field {
inline constexpr Field kName{0, "name"}, kShape{1, "shape"}, kType{2, "type"}, kData{3, "data"},
    kVariable{4, "variable"}, kIsUnranked{5, "is_unranked"}, kVariableName{6, "variable_name"},
    kOffset{7, "offset"}, kSize{8, "size"}, kScaleType{9, "scale_type"},
    kScaleData{10, "scale_data"}, kBlockShape{11, "block_shape"}, kScaleOffset{12, "scale_offset"},
    kScaleSize{13, "scale_size"};
}
namespace shape_field {
inline constexpr Field kName{0, "name"}, kRank{1, "rank"}, kData{2, "data"};
}

enum class Kind { kBool, kInt32, kFloat, kInt16s, kInt32s, kFloats, kBytes, kText, kType, kEnum };

struct AttributeField {
  std::string_view name;
  Kind kind = Kind::kInt32;
  Enumerators enumerators;
};

/// An operator's attribute table: its number in the union, and its fields in slot order.
struct AttributeTable {
  int number = 0;
  std::vector<AttributeField> fields;
};

Enumerators operator_names(const Version& version);
Enumerators type_names(const Version& version);
Enumerators block_shape_names();

/// From a name of any version's DType.
std::optional<DType> dtype_from_schema(std::string_view name);

AttributeTable attribute_table(const Version& version, std::string_view op);

/// How 1.x text names an operator's attribute table: "Conv2dAttribute".
std::string attribute_table_name(std::string_view op);

}  // namespace assay::formats::tosa
