#include "formats/tflite/builds.h"

#include "base/arithmetics.h"
#include "base/parse.h"
#include "formats/tflite/build_conditions.h"
#include "formats/tflite/scale_conditions.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

using enum Departure::Kind;
using namespace conditions;

constexpr std::string_view kOld = "tflm-2026.02", kCmsis = "cmsis-nn",
                           kBoth = "cmsis-nn tflm-2026.02";
constexpr std::string_view kMicro = "tflm single-rounding cmsis-nn tflm-2026.02",
                           kAll = "tflm litert single-rounding cmsis-nn tflm-2026.02";
constexpr std::string_view kRequantize = "quantize the model again, on data like its real inputs";
constexpr std::string_view kLibrary = "CMSIS-NN 4ab83cc3 and 99f736a6";
constexpr std::string_view kHelium = "cores with Helium, such as the Cortex-M55 and M85";
constexpr std::string_view kNoHelium = "cores without Helium";
constexpr std::string_view kUpdate = "update TFLite Micro";
constexpr std::string_view kAddBias = "give the layer a bias of zeros";
constexpr std::string_view kReference = "register TFLite Micro's reference kernel for the operator";
constexpr std::string_view kLowerRank = "merge axes with RESHAPE before the layer";
constexpr std::string_view kSplit = "split the layer into smaller ones";
constexpr std::string_view kTwoAxes =
    "let the layer slide along its height instead, with a width of 1";

constexpr Departure kDepartures[] = {
    {.arithmetics = kBoth,
     .operators = "FULLY_CONNECTED BATCH_MATMUL UNIDIRECTIONAL_SEQUENCE_LSTM SVDF SUB DIV RELU "
                  "LEAKY_RELU ABS RSQRT HARD_SWISH",
     .kind = kVariant,
     .condition = "quantized, with one scale for the weights",
     .meets = has_one_weight_scale,
     .effect = "works out its multipliers in float32",
     .quirk = Quirk::kFloat32Multipliers},
    {.arithmetics = kBoth,
     .operators = "CONV_2D",
     .kind = kVariant,
     .condition = "int16 without a bias",
     .meets = is_unbiased_int16,
     .effect = "sums and scales in 32 bits",
     .quirk = Quirk::kNarrowSums},
    {.arithmetics = kOld,
     .operators = "FULLY_CONNECTED",
     .kind = kVariant,
     .condition = "int16 without a bias",
     .meets = is_unbiased_int16,
     .effect = "sums and scales in 32 bits",
     .quirk = Quirk::kNarrowSums},
    {.arithmetics = kCmsis,
     .operators = "FULLY_CONNECTED",
     .kind = kVariant,
     .condition = "int16 without a bias",
     .meets = is_unbiased_int16,
     .effect = "sums and scales in 64 bits",
     .quirk = Quirk::kWideSums},
    {.arithmetics = kOld,
     .operators = "LEAKY_RELU",
     .kind = kVariant,
     .condition = "a negative alpha",
     .meets = [](const LayerLowering& layer) { return layer.real_option("alpha") < 0; },
     .effect = "scales by a negative multiplier, so ties round the other way",
     .quirk = Quirk::kNegativeMultiplier},

    {.arithmetics = kBoth,
     .operators = "TRANSPOSE_CONV",
     .kind = kReproduced,
     .condition = "quantized, with a fused activation",
     .meets = has_quantized_activation,
     .effect = "ignores the activation",
     .remedy = "make the activation a layer of its own",
     .quirk = Quirk::kIgnoresActivation},
    {.arithmetics = kOld,
     .operators = "RESIZE_NEAREST_NEIGHBOR",
     .kind = kReproduced,
     .condition = "half_pixel_centers",
     .meets = [](const LayerLowering& layer) { return layer.option("half_pixel_centers") != 0; },
     .effect = "ignores that option, which matters unless each pixel is simply repeated",
     .remedy = kUpdate,
     .quirk = Quirk::kIgnoresCenters},
    {.arithmetics = kCmsis,
     .operators = "UNIDIRECTIONAL_SEQUENCE_LSTM",
     .kind = kReproduced,
     .condition = "int8 or int16",
     .meets = is_quantized,
     .effect = "forgets its state after each run",
     .remedy = "give it the whole sequence in one run, or register TFLite Micro's reference kernel",
     .quirk = Quirk::kForgetsState},
    {.arithmetics = kCmsis,
     .operators = "SVDF",
     .kind = kReproduced,
     .condition = "an int8 state",
     .meets = has_int8_state,
     .effect = "wraps a feature that should saturate, and ignores the state's zero point",
     .remedy = "quantize the state to int16",
     .quirk = Quirk::kWrapsState},
    {.arithmetics = kCmsis,
     .operators = "TRANSPOSE",
     .kind = kReproduced,
     .condition = "an int8 matrix with the permutation (0, 1)",
     .meets = keeps_matrix,
     .effect = "transposes the data anyway",
     .remedy = "remove the layer",
     .version = kLibrary,
     .quirk = Quirk::kTransposesAnyway},

    {kOld, "BATCH_MATMUL", kFails, "adj_x, where axis -3 is 1 only on the right",
     broadcasts_adjoint, "gives garbage", kUpdate},
    {kOld, "DEPTHWISE_CONV_2D", kFails, "no bias", is_unbiased, "aborts on an assertion", kAddBias},
    {kOld, "PRELU", kFails, "a rank above 4", is_above_rank<4>, "aborts on an assertion",
     kLowerRank},
    {kOld, "MAXIMUM MINIMUM", kFails, "a rank above 5", is_above_rank<5>, "aborts on an assertion",
     kLowerRank},

    {kCmsis, "CONV_2D", kFails, "groups, with int16 or with int4 weights", has_unknown_groups,
     "ignores the groups, and reads past the weights", "make each group a layer of its own",
     kLibrary},
    {kCmsis, "CONV_2D", kFails, "groups, with int8 and without a bias", has_unbiased_groups,
     "reads a bias from near address 0, and crashes or gives wrong values", kAddBias, kLibrary},
    {kCmsis, "CONV_2D DEPTHWISE_CONV_2D", kFails,
     "one row, on the 1xN kernel, where the stride leaves two or more columns unused or, with int4 "
     "weights, the padded edges overlap",
     is_refused_row, "returns an error and no output", kTwoAxes, kLibrary, kHelium},
    {kCmsis, "CONV_2D DEPTHWISE_CONV_2D", kFails,
     "one row with int8 weights, on the 1xN kernel, where the stride leaves one column unused or "
     "does not suit the padding",
     has_wrong_row_edge, "gives wrong values at the edge, and reports success", kTwoAxes, kLibrary,
     kHelium},
    {kCmsis, "CONV_2D", kFails,
     "one row with int4 weights, on the 1xN kernel, where an edge meets an odd number of channels "
     "or a window passes both ends",
     has_wrong_int4_row_edge, "gives wrong values at the edge, and reports success", kTwoAxes,
     kLibrary, kHelium},
    {"cmsis-nn single-rounding", "CONV_2D", kMayFail,
     "int4 weights, where two or three output positions are left over from groups of four",
     leaves_int4_positions,
     "still rounds those twice in a build with CMSIS_NN_USE_SINGLE_ROUNDING, so some are one too "
     "high",
     "build without that macro", "CMSIS-NN 99f736a6", kHelium},
    {kCmsis, "CONV_2D", kFails,
     "int16 with an int64 bias, an odd number of filters, and more than 512 products in a sum but "
     "no multiple of 4",
     has_deep_odd_tail, "gives wrong values in the last channel", "use an even number of filters",
     kLibrary,
     "cores with the DSP extension and without Helium, such as the Cortex-M4, M7 and M33"},
    {kCmsis, "CONV_2D", kFails,
     "int16 with an int64 bias, an odd number of output positions, and sums that can pass 32 bits",
     overflows_last_position, "wraps the sums of the last position",
     "give the weights a larger scale", kLibrary, kNoHelium},
    {kCmsis, "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV", kFails,
     "quantized, with a size or a number of products in a sum of 65,536 or more",
     is_huge_convolution, "may keep that in 16 bits, and give wrong values or crash", kSplit,
     kLibrary},
    {kCmsis, "DEPTHWISE_CONV_2D", kFails, "quantized, with a window that starts beyond 32,767",
     reaches_far, "may keep the position in 16 bits, and give wrong values", kSplit, kLibrary},
    {kCmsis, "DEPTHWISE_CONV_2D", kFails,
     "int8 without a bias, with more than 124 channels, on the fast kernel", has_unbiased_blocks,
     "reads a bias from near address 0, and gives wrong values", kAddBias, kLibrary, kHelium},
    {kCmsis, "DEPTHWISE_CONV_2D", kFails,
     "int4 weights and an odd number of input channels, with a multiplier above 1, or padded and "
     "either batched or dilated",
     has_odd_int4_channels, "gives wrong values", "use an even number of channels", kLibrary},
    {kCmsis, "TRANSPOSE_CONV", kFails, "int16 without a bias", is_unbiased_int16, "crashes",
     kAddBias},
    {kCmsis, "TRANSPOSE_CONV", kFails,
     "int8 on the rolling buffer, with a top padding that is no multiple of stride_h",
     cuts_part_of_stride, "gives wrong values", "update CMSIS-NN to 4a8f5b5d or later",
     "CMSIS-NN 4ab83cc3"},
    {kCmsis, "TRANSPOSE_CONV", kFails,
     "int8 on the rolling buffer, with a top padding above the input's height times stride_h",
     cuts_all_strides, "gives wrong values", kReference, kLibrary},
    {kCmsis, "TRANSPOSE_CONV", kFails,
     "int8 on the rolling buffer, with an output that is shorter or larger than its input and "
     "strides imply",
     has_other_output_size, "writes past the output, or gives wrong values",
     "compute the implied size, and crop or pad it afterwards", kLibrary},
    {kCmsis, "TRANSPOSE_CONV", kFails,
     "int8 on the rolling buffer, with stride_w above both stride_h and the filter's width",
     has_wide_stride, "writes past its scratch buffer", "widen the filter with zeros", kLibrary},
    {kCmsis, "FULLY_CONNECTED", kFails, "int16 with an int32 bias", has_int32_bias_on_int16,
     "reads the bias as int64, and past its end", "convert the model with int64 biases"},
    {kCmsis, "FULLY_CONNECTED", kFails, "int16 with a scale for each channel",
     has_channel_scales_on_int16, "refuses the layer", "quantize the weights with one scale"},
    {kCmsis, "FULLY_CONNECTED", kFails, "an output of a rank outside 2 to 4", has_unusual_rank,
     "aborts on an assertion", "reshape the input to a matrix"},
    {kCmsis, "FULLY_CONNECTED", kFails,
     "int8 with one scale for the weights, an output of rank 3 or 4, and a depth that is a "
     "multiple "
     "of 4",
     is_dense_as_convolution,
     "aborts on an assertion, unless earlier layers have four scratch buffers",
     "reshape the input to a matrix"},
    {kCmsis, "BATCH_MATMUL", kFails, "a rank above 4", is_above_rank<4>, "refuses the layer",
     kLowerRank},
    {kCmsis, "MAXIMUM MINIMUM", kFails,
     "int8, where an operand of several rows has one column and one channel, and the other more "
     "columns",
     broadcasts_column, "reads past that operand, and gives wrong values",
     "broadcast the operand before the layer", kLibrary},
    {kCmsis, "SOFTMAX", kFails, "int16 with one class", has_one_int16_class,
     "gives -32768 for 32767", "remove the layer, whose result is constant", kLibrary},
    {kCmsis, "PAD PADV2", kFails, "int8 of rank 5, with a first output dimension above 1",
     pads_five_axes, "leaves most of the output unwritten", kLowerRank},
    {kCmsis, "TRANSPOSE", kFails, "int8 above rank 4", is_int8_above_rank_4,
     "leaves the output unwritten", kLowerRank},
    {kCmsis, "TRANSPOSE", kFails, "int8 with the permutation (0, 1, 2, 3)", keeps_four_axes,
     "swaps the last two axes", "remove the layer", kLibrary, kHelium},
    {kCmsis, "TRANSPOSE", kFails,
     "int8 that swaps only the last two axes, where up to 8 rows span more than 65,535 bytes",
     gathers_far, "wraps its offsets, and gives wrong values", kSplit, kLibrary, kHelium},
    {kCmsis, "TRANSPOSE", kFails, "an int8 matrix with 65,536 or more rows or columns",
     is_huge_matrix, "keeps that in 16 bits, and gives wrong values", kSplit, kLibrary},

    {kAll, "FULLY_CONNECTED CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV", kFails,
     "a dense or uint8 layer with one scale for the weights, whose bias is not in the scale of its "
     "products",
     has_unfit_bias_scale, "refuses the layer", kRequantize},
    {kMicro, "AVERAGE_POOL_2D MAX_POOL_2D REDUCE_MAX REDUCE_MIN PADV2 ADD_N", kFails,
     "tensors that are not quantized alike", changes_quantization, "refuses the layer",
     kRequantize},
    {"litert", "REDUCE_MAX REDUCE_MIN PADV2 PACK", kFails, "tensors that are not quantized alike",
     changes_quantization, "refuses the layer", kRequantize},
    {kAll, "SOFTMAX LOG_SOFTMAX LOGISTIC TANH L2_NORMALIZATION", kFails,
     "an output scale other than the one that the build fixes for this operator and type",
     has_unusual_output, "refuses the layer", kRequantize},
    {"litert", "SQUARED_DIFFERENCE", kFails, "an output multiplier of 1 or more",
     [](const LayerLowering& layer) {
       return !layer.derived().multipliers.empty() &&
              layer.derived().multipliers.back().exponent > 0;
     },
     "aborts", kRequantize},
    {kAll, "SOFTMAX LOG_SOFTMAX", kFails,
     "8 bits, where beta times the input's scale is at most 2^-26", has_tiny_logits, "aborts",
     kRequantize},
    {kAll,
     "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED ADD SUB MUL DIV AVERAGE_POOL_2D "
     "MAX_POOL_2D RELU6",
     kMayFail, "an activation whose bound lies 2^31 steps or more from 0", has_far_activation_bound,
     "refuses the layer, or overflows on that bound", kRequantize},
    {kAll, "ADD SUB QUANTIZE RELU RELU6 LEAKY_RELU PRELU ELU ABS SQRT CUMSUM ADD_N", kMayFail,
     "an input scale of 2^14 or more times the output's", scales_up_far,
     "may overflow where it should saturate", kRequantize},
    {kAll,
     "CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED BATCH_MATMUL "
     "UNIDIRECTIONAL_SEQUENCE_LSTM",
     kMayFail, "a multiplier of 128 or more, on int16, in an LSTM, or in LiteRT's dense layer",
     has_large_multiplier, "may abort, or overflow where it should saturate", kRequantize},
    {"litert", "ARG_MAX ARG_MIN", kMayFail, "float32 along a last axis of 4 or more",
     searches_floats_in_vectors,
     "gives a position that depends on the CPU's vector instructions if there is a NaN",
     "keep NaN out of its input"},
    {kAll, "LOGISTIC TANH EXP RSQRT", kMayFail, "scales far outside the function's useful range",
     has_extreme_argument, "may overflow as it works out the function", kRequantize},
};

std::string warning_of(const Departure& departure, Arithmetic arithmetic) {
  return fmt::format(
      "A known fault of {}, on {}. Condition: {}. It {}. Assay gives the {} result. To avoid it, "
      "{}",
      departure.version.empty() ? build_of(arithmetic) : departure.version,
      departure.cores.empty() ? "all cores" : departure.cores, departure.condition,
      departure.effect, departure.kind == kReproduced ? "same" : "sound", departure.remedy);
}

}  // namespace

std::span<const Departure> departures() { return kDepartures; }

std::string_view build_of(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::kTflm:
      return "TFLite Micro 8f6596d";
    case Arithmetic::kLitert:
      return "LiteRT 2.4.1";
    case Arithmetic::kSingleRounding:
      return "TFLite Micro 90b983c2b with single rounding";
    case Arithmetic::kCmsisNn:
      return "TFLite Micro 90b983c2b with CMSIS-NN 4ab83cc3";
    default:
      return "TFLite Micro 88f8587";
  }
}

bool applies(const Departure& departure, const LayerLowering& layer) {
  // Where Assay has turned to the other oracle, it has said so.
  const bool follows_build =
      (layer.oracle() == Oracle::kLitert) == (layer.arithmetic() == Arithmetic::kLitert);
  return follows_build && lists(departure.arithmetics, name_of(layer.arithmetic())) &&
         lists(departure.operators, layer.op().name) && departure.meets(layer);
}

void note_faults(const LayerLowering& layer) {
  for (const Departure& departure : kDepartures) {
    if (departure.kind == kVariant || !applies(departure, layer)) continue;
    layer.warn(warning_of(departure, layer.arithmetic()));
    if (departure.kind == kFails) layer.scope().context().graph().has_oracle = false;
  }
}

}  // namespace assay::formats::tflite
