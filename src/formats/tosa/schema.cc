#include "formats/tosa/schema.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "ops/operator.h"

namespace assay::formats::tosa {
namespace {

using enum Kind;

constexpr std::string_view kResizeModes[] = {"UNKNOWN", "NEAREST", "BILINEAR"};
constexpr std::string_view kNanModes[] = {"UNKNOWN", "PROPAGATE", "IGNORE"};
constexpr std::string_view kRoundings[] = {"UNKNOWN", "SINGLE_ROUND", "INEXACT_ROUND",
                                           "DOUBLE_ROUND"};

constexpr std::array<std::string_view, 33> block_enum(std::string_view one, std::string_view full) {
  std::array<std::string_view, 33> names;
  names.fill("");
  names[0] = "UNKNOWN";
  names[1] = one;
  names[32] = full;
  return names;
}
constexpr auto kBlockSizes = block_enum("BLOCK_SIZE_1", "BLOCK_SIZE_32");
constexpr auto kBlockShapes = block_enum("", "BLOCK_SHAPE_32");

bool is_any_of(std::string_view op, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), op) != names.end();
}

AttributeField field_of(const graph::AttributeKey& key) {
  using Stored = graph::AttributeKey::Kind;
  const auto is = [&](const graph::AttributeKey& other) { return key.name == other.name; };
  switch (key.kind) {
    case Stored::kFlag:
      return {key.name, kBool};
    case Stored::kInteger:
      return {key.name, kInt32};
    case Stored::kNumber:
      return {key.name, kBytes};
    case Stored::kText:
      return {key.name, is(attr::kImplementationAttrs) ? kBytes : kText};
    case Stored::kIntegers:
      return {key.name, kInt32s};
    case Stored::kType:
      return {key.name, kType};
    case Stored::kChoice:
      break;
  }
  if (is(attr::kNanMode)) return {key.name, kEnum, kNanModes};
  if (is(attr::kRoundingMode)) return {key.name, kEnum, kRoundings};
  return {key.name, kEnum, is(attr::kMode) ? Enumerators(kResizeModes) : kBlockSizes};
}

// From the operator's row. A file names its subgraphs there too, and its variables elsewhere.
std::vector<AttributeField> current_fields(std::string_view name) {
  const std::optional<Op> op = ops::op_named(name);
  if (!op) return {};
  if (op == Op::kCondIf) return {{"then_graph", kText}, {"else_graph", kText}};
  if (op == Op::kWhileLoop) return {{"cond_graph", kText}, {"body_graph", kText}};
  std::vector<AttributeField> fields;
  for (const graph::AttributeKey& key : ops::operator_of(*op).attributes) {
    const bool is_ours =
        is_any_of(key.name, {attr::kVariable.name, attr::kHalfRange.name, attr::kToEnd.name});
    if (!is_ours) fields.push_back(field_of(key));
  }
  return fields;
}

AttributeTable legacy_resize_table(const Version& version) {
  const AttributeField mode{"mode", kEnum, kResizeModes};
  if (!version.at_most(30)) {
    return {9, {{"scale", kInt16s}, {"offset", kInt16s}, {"border", kInt16s}, mode}};
  }
  return {9,
          {{"output_size", kInt32s},
           {"stride", kInt32s},
           {"offset", kInt32s},
           {"shift"},
           {"stride_fp", kFloats},
           {"offset_fp", kFloats},
           mode}};
}

AttributeTable legacy_table(const Version& version, std::string_view op) {
  const AttributeField pad{"pad", kInt32s}, stride{"stride", kInt32s}, input_zp{"input_zp"},
      weight_zp{"weight_zp"}, output_zp{"output_zp"};
  const Kind real = version.at_most(50) ? kFloat : kBytes;
  if (op.ends_with("_POOL2D")) {
    return {1, {pad, {"kernel", kInt32s}, stride, input_zp, output_zp, {"accum_dtype", kType}}};
  }
  if (is_any_of(op, {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D"})) {
    return {2, {pad, stride, {"dilation", kInt32s}, input_zp, weight_zp}};
  }
  if (op == "TRANSPOSE_CONV2D") {
    return {3, {{"out_pad", kInt32s}, stride, {"output_shape", kInt32s}, input_zp, weight_zp}};
  }
  if (op == "PAD") return {4, {{"padding", kInt32s}, {"pad_const_int"}, {"pad_const_fp", real}}};
  if (op.starts_with("REDUCE_") || is_any_of(op, {"ARGMAX", "CONCAT", "REVERSE", "DIM"})) {
    return {5, {{"axis"}}};
  }
  if (op == "RESHAPE") return {6, {{"new_shape", kInt32s}}};
  if (op == "SLICE") return {7, {{"start", kInt32s}, {"size", kInt32s}}};
  if (op == "TILE") return {8, {{"multiples", kInt32s}}};
  if (op == "RESIZE") return legacy_resize_table(version);
  if (op == "CLAMP") return {10, {{"min_int"}, {"max_int"}, {"min_fp", real}, {"max_fp", real}}};
  if (op == "RESCALE") {
    return {11,
            {input_zp,
             output_zp,
             {"multiplier", kInt32s},
             {"shift", kInt32s},
             {"scale32", kBool},
             {"double_round", kBool},
             {"per_channel", kBool},
             {"input_unsigned", kBool},
             {"output_unsigned", kBool}}};
  }
  if (op == "MUL") return {12, {{"shift"}}};
  if (op == "ARITHMETIC_RIGHT_SHIFT") return {13, {{"round", kBool}}};
  if (op == "COND_IF") return {14, {{"then_branch", kText}, {"else_branch", kText}}};
  if (op == "WHILE_LOOP") return {15, {{"cond_branch", kText}, {"body_branch", kText}}};
  if (op == "TRANSPOSE") return {16, {{"perms", kInt32s}}};
  if (op == "TABLE") return {17, {{"table", kInt16s}}};
  if (op == "MATMUL") return {18, {{"a_zp"}, {"b_zp"}}};
  if (op == "FULLY_CONNECTED") return {19, {input_zp, weight_zp}};
  if (op == "NEGATE") return {20, {{"input1_zp"}, output_zp}};
  if (op == "CUSTOM") {
    return {21, {{"identifier", kText}, {"config", kText}, {"implementation_attrs", kBytes}}};
  }
  if (op == "FFT2D") return {22, {{"inverse", kBool}}};
  return {};
}

}  // namespace

std::string enumerator_name(uint64_t number, Enumerators names) {
  const bool named = number < names.size() && !names[number].empty();
  return named ? std::string(names[number]) : std::to_string(number);
}

Enumerators operator_names(const Version& version) {
  static const std::vector<std::string_view> legacy = split(
      "UNKNOWN ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FULLY_CONNECTED MATMUL MAX_POOL2D "
      "TRANSPOSE_CONV2D CLAMP RESERVED SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND "
      "BITWISE_OR BITWISE_XOR INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR "
      "LOGICAL_XOR MAXIMUM MINIMUM MUL POW SUB TABLE ABS BITWISE_NOT CEIL CLZ EXP FLOOR LOG "
      "LOGICAL_NOT NEGATE RECIPROCAL RSQRT SELECT EQUAL GREATER GREATER_EQUAL REDUCE_ANY "
      "REDUCE_ALL REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE "
      "TILE TRANSPOSE GATHER SCATTER RESIZE CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP "
      "FFT2D RFFT2D ERF DIM",
      " ");
  static const std::vector<std::string_view> current = split(
      "UNKNOWN ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FFT2D MATMUL MAX_POOL2D RFFT2D "
      "TRANSPOSE_CONV2D CLAMP ERF SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR "
      "BITWISE_XOR INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR "
      "LOGICAL_XOR MAXIMUM MINIMUM MUL POW SUB TABLE ABS BITWISE_NOT CEIL CLZ COS EXP FLOOR LOG "
      "LOGICAL_NOT NEGATE RECIPROCAL RSQRT SIN SELECT EQUAL GREATER GREATER_EQUAL REDUCE_ALL "
      "REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE "
      "TILE TRANSPOSE GATHER SCATTER RESIZE CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP "
      "VARIABLE VARIABLE_WRITE VARIABLE_READ CONST_SHAPE MATMUL_T_BLOCK_SCALED "
      "CAST_FROM_BLOCK_SCALED CAST_TO_BLOCK_SCALED DIM CONCAT_SHAPE ADD_SHAPE SUB_SHAPE MUL_SHAPE "
      "SLICE_SHAPE EXP2_SHAPE LOG2_CEIL_SHAPE LOG2_FLOOR_SHAPE MAX_SHAPE MIN_SHAPE MOD_SHAPE "
      "DIV_CEIL_SHAPE DIV_FLOOR_SHAPE ASSERT_EQUAL_SHAPE CONV2D_BLOCK_SCALED MAX_POOL2D_ADAPTIVE "
      "AVG_POOL2D_ADAPTIVE RESHAPE_BLOCK_SCALED ROW_GATHER_BLOCK_SCALED ROW_GATHER MATMUL_T ARGMIN",
      " ");
  return version.is_legacy() ? legacy : current;
}

Enumerators type_names(const Version& version) {
  static const std::vector<std::string_view> legacy =
      split("UNKNOWN BOOL UINT8 INT4 INT8 INT16 INT32 INT48 FP32 UINT16 FP16 BF16 SHAPE", " ");
  static const std::vector<std::string_view> current = split(
      "UNKNOWN BOOL INT4 INT8 INT16 INT32 INT48 FP32 FP16 BF16 SHAPE FP8E4M3 FP8E5M2 FP6E2M3 "
      "FP6E3M2 FP4E2M1 FP8UE8M0 INT64 MXINT8",
      " ");
  return version.is_legacy() ? legacy : current;
}

Enumerators block_shape_names() { return kBlockShapes; }

std::optional<DType> dtype_from_schema(std::string_view name) {
  using enum DType;
  // The commonest, and those that Assay spells otherwise.
  static constexpr std::pair<std::string_view, DType> kNames[] = {
      {"INT8", kInt8},          {"INT32", kInt32},        {"FP32", kFloat32},
      {"FLOAT", kFloat32},      {"FP16", kFloat16},       {"BF16", kBFloat16},
      {"FP8E4M3", kFloat8E4M3}, {"FP8E5M2", kFloat8E5M2}, {"FP6E2M3", kFloat6E2M3},
      {"FP6E3M2", kFloat6E3M2}, {"FP4E2M1", kFloat4E2M1}, {"FP8UE8M0", kFloat8E8M0}};
  for (const auto& [spelling, dtype] : kNames) {
    if (spelling == name) return dtype;
  }
  return dtype_named(lower_case(name));
}

AttributeTable attribute_table(const Version& version, std::string_view op) {
  if (version.is_legacy()) return legacy_table(version, op);
  const Enumerators names = operator_names(version);
  return {static_cast<int>(std::find(names.begin(), names.end(), op) - names.begin()),
          current_fields(op)};
}

std::string attribute_table_name(std::string_view op) {
  constexpr std::string_view kIrregular[] = {"ArgMax", "ArgMin", "FFT2d",
                                             "RFFT2d", "IntDiv", "MatMul"};
  std::string name;
  for (const std::string_view word : split(op, "_")) {
    std::string spelling = word[0] + lower_case(word.substr(1));
    for (const std::string_view irregular : kIrregular) {
      if (lower_case(irregular) == lower_case(word)) spelling = irregular;
    }
    name += spelling;
  }
  return name + "Attribute";
}

}  // namespace assay::formats::tosa
