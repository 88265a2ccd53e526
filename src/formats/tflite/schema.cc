#include "formats/tflite/schema.h"

#include <algorithm>

#include "base/fail.h"
#include "base/parse.h"
#include "base/text.h"

namespace assay::formats::tflite {

std::span<const ElementType> element_types() {
  using enum DType;
  static constexpr ElementType kTypes[] = {
      {"float32", kFloat32, true},
      {"float16", kFloat16, true},
      {"int32", kInt32, true},
      {"uint8", kUint8, true},
      {"int64", kInt64, true},
      {"string"},
      {"bool", kBool, true},
      {"int16", kInt16, true},
      {"complex64", kInt64, true},
      {"int8", kInt8, true},
      {"float64"},
      {"complex128"},
      {"uint64", kUint64, true},
      {"resource"},
      {"variant"},
      {"uint32", kUint32, true},
      {"uint16", kUint16, true},
      {"int4", kInt4, true},
      {"bfloat16", kBFloat16, true},
      {"int2", kInt8, true},
      {"uint4"},
      {"float8_e4m3fn"},
      {"float8_e5m2"},
  };
  return kTypes;
}

uint8_t type_code(std::string_view name) {
  const auto found = std::ranges::find(element_types(), name, &ElementType::name);
  if (found == element_types().end()) fail<UnsupportedError>("a .tflite file cannot hold {}", name);
  return static_cast<uint8_t>(found - element_types().begin());
}

std::span<const std::string_view> builtin_names() {
  static const std::vector<std::string_view> names = split(
      "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
      "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
      "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU "
      "RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH "
      "CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD "
      "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB "
      "DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP "
      "TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
      "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
      "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN "
      "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK "
      "REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE "
      "RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL "
      "REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE "
      "MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 "
      "SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES "
      "CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE "
      "HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
      "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE "
      "RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD "
      "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST "
      "BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE "
      "STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP "
      "STABLEHLO_CONCATENATE STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE "
      "STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE "
      "STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR STABLEHLO_LOG STABLEHLO_MINIMUM STABLEHLO_NEGATE "
      "STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT STABLEHLO_SELECT "
      "STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT "
      "STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA "
      "STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE "
      "STABLEHLO_GATHER STABLEHLO_TRANSPOSE DILATE STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW "
      "STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT STABLEHLO_CASE ",
      " ");
  return names;
}

namespace {

struct OptionRow {
  std::string_view builtins;
  OptionTable table;
};

std::span<const OptionRow> option_tables() {
  using enum OptionField::Kind;
  constexpr OptionField kPadding{"padding"}, kActivation{"fused_activation_function"};
  constexpr OptionField kStrideW{"stride_w", kInt}, kStrideH{"stride_h", kInt};
  constexpr OptionField kDilationW{"dilation_w_factor", kInt, 1};
  constexpr OptionField kDilationH{"dilation_h_factor", kInt, 1};
  constexpr OptionField kAsymmetric{"asymmetric_quantize_inputs"}, kAxis{"axis", kInt};
  constexpr OptionField kPowerOfTwo{"pot_scale_int16", kByte, 1}, kBiasType{"quantized_bias_type"};
  constexpr OptionField kCorners{"align_corners"}, kCenters{"half_pixel_centers"};
  static const OptionRow rows[] = {
      {"CONV_2D",
       {1, {kPadding, kStrideW, kStrideH, kActivation, kDilationW, kDilationH, kBiasType}}},
      {"DEPTHWISE_CONV_2D",
       {2,
        {kPadding,
         kStrideW,
         kStrideH,
         {"depth_multiplier", kInt},
         kActivation,
         kDilationW,
         kDilationH}}},
      {"AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
       {5,
        {kPadding,
         kStrideW,
         kStrideH,
         {"filter_width", kInt},
         {"filter_height", kInt},
         kActivation}}},
      {"SVDF", {6, {{"rank", kInt}, kActivation, kAsymmetric}}},
      {"FULLY_CONNECTED",
       {8,
        {kActivation,
         {"weights_format"},
         {"keep_num_dims"},
         kAsymmetric,
         kBiasType,
         {"quant_spec", kBytes}}}},
      {"SOFTMAX", {9, {{"beta", kFloat}}}},
      {"CONCATENATION", {10, {kAxis, kActivation}}},
      {"ADD", {11, {kActivation, kPowerOfTwo}}},
      {"RESIZE_BILINEAR", {15, {{"new_height", kInt}, {"new_width", kInt}, kCorners, kCenters}}},
      {"RESHAPE", {17, {{"new_shape", kInts}}}},
      {"SPACE_TO_DEPTH", {19, {{"block_size", kInt}}}},
      {"MUL", {21, {kActivation}}},
      {"GATHER", {23, {kAxis, {"batch_dims", kInt}}}},
      {"MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_ALL REDUCE_ANY REDUCE_PROD", {27, {{"keep_dims"}}}},
      {"SUB", {28, {kActivation, kPowerOfTwo}}},
      {"DIV", {29, {kActivation}}},
      {"SQUEEZE", {30, {{"squeeze_dims", kInts}}}},
      {"STRIDED_SLICE",
       {32,
        {{"begin_mask", kInt},
         {"end_mask", kInt},
         {"ellipsis_mask", kInt},
         {"new_axis_mask", kInt},
         {"shrink_axis_mask", kInt},
         {"offset"}}}},
      {"TRANSPOSE_CONV", {49, {kPadding, kStrideW, kStrideH, kActivation, kBiasType}}},
      {"L2_NORMALIZATION", {12, {kActivation}}},
      {"SPLIT", {35, {{"num_splits", kInt}}}},
      {"CAST", {37, {{"in_data_type"}, {"out_data_type"}}}},
      {"ARG_MAX", {40, {{"output_type"}}}},
      {"SHAPE", {55, {{"out_type"}}}},
      {"ARG_MIN", {57, {{"output_type"}}}},
      {"SPLIT_V", {79, {{"num_splits", kInt}}}},
      {"PACK", {59, {{"values_count", kInt}, kAxis}}},
      {"UNPACK", {64, {{"num", kInt}, kAxis}}},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM",
       {71,
        {kActivation,
         {"cell_clip", kFloat},
         {"proj_clip", kFloat},
         {"time_major"},
         kAsymmetric,
         {"diagonal_recurrent_tensors"}}}},
      {"RESIZE_NEAREST_NEIGHBOR", {74, {kCorners, kCenters}}},
      {"LEAKY_RELU", {75, {{"alpha", kFloat}}}},
      {"MIRROR_PAD", {77, {{"mode"}}}},
      {"IF", {92, {{"then_subgraph_index", kInt}, {"else_subgraph_index", kInt}}}},
      {"WHILE", {93, {{"cond_subgraph_index", kInt}, {"body_subgraph_index", kInt}}}},
      {"DEPTH_TO_SPACE", {94, {{"block_size", kInt}}}},
      {"BATCH_MATMUL", {101, {{"adj_x"}, {"adj_y"}, kAsymmetric}}},
      {"CUMSUM", {102, {{"exclusive"}, {"reverse"}}}},
      {"CALL_ONCE", {103, {{"init_subgraph_index", kInt}}}},
      {"VAR_HANDLE", {111, {{"container", kText}, {"shared_name", kText}}}},
      {"LOCAL_RESPONSE_NORMALIZATION",
       {13, {{"radius", kInt}, {"bias", kFloat}, {"alpha", kFloat}, {"beta", kFloat}}}},
      {"ONE_HOT", {61, {kAxis}}},
      {"REVERSE_SEQUENCE", {87, {{"seq_dim", kInt}, {"batch_dim", kInt}}}},
      {"CONV_3D CONV_3D_TRANSPOSE",
       {106,
        {kPadding,
         {"stride_d", kInt},
         kStrideW,
         kStrideH,
         kActivation,
         {"dilation_d_factor", kInt, 1},
         kDilationW,
         kDilationH}}},
      {"GELU", {116, {{"approximate"}}}},
  };
  return rows;
}

}  // namespace

bool has_fields(int tag) {
  return std::ranges::any_of(option_tables(),
                             [&](const OptionRow& row) { return row.table.tag == tag; });
}

OptionTable option_table(std::string_view builtin) {
  for (const OptionRow& row : option_tables()) {
    if (lists(row.builtins, builtin)) return row.table;
  }
  return {};
}

}  // namespace assay::formats::tflite
