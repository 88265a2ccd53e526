// What CMSIS-NN's unit tests do with each macro.
#include "formats/cmsis/operators.h"

#include <cmath>

#include "base/fail.h"
#include "base/sizes.h"

namespace assay::formats::cmsis {
namespace {

constexpr std::string_view kInput = "input input_tensor";
constexpr std::string_view kWeights = "weights input_weights";
constexpr std::string_view kBias = "biases bias input_bias";
constexpr std::string_view kBatch = "INPUT_BATCHES BATCH_SIZE";

void set_clamped_output(LayerBuilder& layer, const Shape& shape) {
  const bool is_int8 = layer.data.dtype(kExpected) == DType::kInt8;
  const int64_t offset = is_int8 ? layer.data.integer("OUTPUT_OFFSET", INT16_MIN, INT16_MAX)
                                 : layer.zero_point("OUTPUT_OFFSET", kExpected);
  layer.clamp_output();
  layer.set_output(shape, offset);
}

void add_images(LayerBuilder& layer) {
  layer.add_input(kInput, layer.data.shape({kBatch, "INPUT_H", "INPUT_W", "IN_CH"}),
                  layer.negated_offset("INPUT_OFFSET", kInput));
}

Shape output_images(const TestData& data) {
  return data.shape({kBatch, "OUTPUT_H", "OUTPUT_W", "OUT_CH"});
}

// All that follows the input and the weights.
void finish_convolution(LayerBuilder& layer) {
  const TestData& data = layer.data;
  layer.add_bias(kBias, data.size("OUT_CH"));
  layer.op.options = {{"stride_h", data.size("STRIDE_Y")},
                      {"stride_w", data.size("STRIDE_X")},
                      {"dilation_h_factor", data.size("DILATION_Y")},
                      {"dilation_w_factor", data.size("DILATION_X")}};
  layer.op.stated.padding = {data.natural("PAD_Y"), data.natural("PAD_X")};
  layer.add_output_multipliers(data.size("OUT_CH"));
  set_clamped_output(layer, output_images(data));
}

void add_filters(LayerBuilder& layer) {
  layer.add_constant(layer.data.weights(
      kWeights, layer.data.shape({"OUT_CH", "FILTER_Y", "FILTER_X", "FILTER_CH IN_CH"})));
}

void convolution(LayerBuilder& layer) {
  add_images(layer);
  add_filters(layer);
  finish_convolution(layer);
}

void depthwise_convolution(LayerBuilder& layer) {
  const TestData& data = layer.data;
  add_images(layer);
  layer.add_constant(data.weights(
      kWeights, {1, data.size("FILTER_Y"), data.size("FILTER_X"), data.size("OUT_CH")}));
  finish_convolution(layer);
}

void transposed_convolution(LayerBuilder& layer) {
  layer.add_integers(output_images(layer.data), {4});
  add_filters(layer);
  add_images(layer);
  finish_convolution(layer);
}

void fully_connected(LayerBuilder& layer) {
  const TestData& data = layer.data;
  const Shape weights = data.shape({"OUT_CH", "ACCUMULATION_DEPTH"});
  layer.add_input(kInput, {data.size(kBatch), weights[1]},
                  layer.negated_offset("INPUT_OFFSET", kInput));
  layer.add_constant(
      data.weights(kWeights, weights),
      data.has_macro("FILTER_OFFSET") ? layer.negated_offset("FILTER_OFFSET", kWeights) : 0);
  layer.add_bias(kBias, weights[0]);
  layer.add_output_multipliers(weights[0]);
  set_clamped_output(layer, {data.size(kBatch), weights[0]});
}

// The folder has each matrix transposed too, since CMSIS-NN leaves transposing to its caller.
void batch_matmul(LayerBuilder& layer) {
  const TestData& data = layer.data;
  layer.add_input("lhs_input_tensor",
                  data.shape({"LHS_BATCH", "LHS_HEIGHT", "LHS_ROWS", "LHS_COLS"}),
                  layer.negated_offset("LHS_OFFSET", "lhs_input_tensor"));
  layer.add_input("rhs_input_tensor",
                  data.shape({"RHS_BATCH", "RHS_HEIGHT", "RHS_ROWS", "RHS_COLS"}),
                  layer.negated_offset("RHS_OFFSET", "rhs_input_tensor"));
  layer.op.options = {{"adj_x", data.integer("ADJ_X", 0, 1)},
                      {"adj_y", data.integer("ADJ_Y", 0, 1)}};
  layer.add_multiplier("OUTPUT_MULTIPLIER", "OUTPUT_SHIFT");
  set_clamped_output(layer,
                     data.shape({"OUTPUT_BATCH", "OUTPUT_HEIGHT", "OUTPUT_ROWS", "OUTPUT_COLS"}));
}

void pool(LayerBuilder& layer) {
  const TestData& data = layer.data;
  constexpr std::string_view kImages =
      "BATCH_SIZE INPUT_N";  // Where they differ, INPUT_N is stale.
  layer.add_input(kInput, data.shape({kImages, "INPUT_H", "INPUT_W", "INPUT_C"}));
  layer.op.options = {{"filter_height", data.size("FILTER_H")},
                      {"filter_width", data.size("FILTER_W")},
                      {"stride_h", data.size("STRIDE_H")},
                      {"stride_w", data.size("STRIDE_W")}};
  layer.op.stated.padding = {data.natural("PADDING_H"), data.natural("PADDING_W")};
  layer.clamp_output();
  layer.set_output(data.shape({kImages, "OUTPUT_H", "OUTPUT_W", "OUTPUT_C"}));
}

void multiply(LayerBuilder& layer) {
  const Shape shape = layer.data.shape({"DST_SIZE"});
  layer.add_input("input1", shape, layer.negated_offset("INPUT1_OFFSET", "input1"));
  layer.add_input("input2", shape, layer.negated_offset("INPUT2_OFFSET", "input2"));
  layer.add_multiplier("OUTPUT_MULT", "OUTPUT_SHIFT");
  set_clamped_output(layer, shape);
}

void add(LayerBuilder& layer) {
  layer.op.stated.left_shift = static_cast<int>(layer.data.integer("LEFT_SHIFT", 0, 23));
  layer.add_multiplier("INPUT1_MULT", "INPUT1_SHIFT");
  layer.add_multiplier("INPUT2_MULT", "INPUT2_SHIFT");
  multiply(layer);  // The operands and the output's macros are the same.
}

// CMSIS-NN compares the stored values, and uses none of the folder's offsets and multipliers.
void extremum(LayerBuilder& layer) {
  const TestData& data = layer.data;
  layer.add_input("input_tensor_1", data.shape({"BATCH_1", "HEIGHT_1", "WIDTH_1", "CHANNEL_1"}));
  layer.add_input("input_tensor_2", data.shape({"BATCH_2", "HEIGHT_2", "WIDTH_2", "CHANNEL_2"}));
  layer.set_output(data.shape({"OUTPUT_BATCH", "OUTPUT_HEIGHT", "OUTPUT_WIDTH", "OUTPUT_CHANNEL"}));
}

void pad(LayerBuilder& layer) {
  const TestData& data = layer.data;
  Shape shape = data.shape({"INPUT_N", "INPUT_H", "INPUT_W", "INPUT_C"});
  const int64_t value = layer.zero_point("PAD_VALUE", kInput);  // What PAD fills with.
  layer.add_input(kInput, shape, value);
  layer.add_integers(read_padding(data, shape), {4, 2});
  layer.set_output(shape, value);
}

void transpose(LayerBuilder& layer) {
  const TestData& data = layer.data;
  const int64_t rank = data.integer("PERM_SIZE", 1, 4);
  layer.add_input(kInput, data.list("IN_DIM", 1, INT32_MAX, rank));
  layer.add_integers(data.list("PERM", 0, rank - 1, rank), {rank});
  layer.set_output(data.list("OUT_DIM", 1, INT32_MAX, rank));
}

void softmax(LayerBuilder& layer) {
  const TestData& data = layer.data;
  const Shape shape = data.shape({"NUM_ROWS", "ROW_SIZE"});
  layer.add_input(kInput, shape);
  layer.op.options = {{"beta", 1.0}};
  layer.add_multiplier("INPUT_MULT", "INPUT_LEFT_SHIFT");
  if (data.dtype(kInput) == DType::kInt16) return layer.set_output(shape);
  layer.op.stated.diff_min = data.integer("DIFF_MIN", INT32_MIN, 0);
  layer.set_output(shape, data.dtype(kExpected) == DType::kInt8 ? INT8_MIN : INT16_MIN);
}

// The expected output is that of the last step.
void svdf(LayerBuilder& layer) {
  const TestData& data = layer.data;
  const int64_t batch = data.size(kBatch), inputs = data.size("INPUT_SIZE");
  const int64_t filters = data.size("FEATURE_BATCHES"), memory = data.size("TIME_BATCHES");
  const int64_t rank = data.integer("RANK", 1, filters);
  const int64_t steps =
      std::max<int64_t>(divide_up(data.length("input_sequence"), batch * inputs), 1);
  // Unlike the other operators', this offset is the zero point itself.
  layer.add_input("input_sequence", {batch, inputs},
                  layer.zero_point("INPUT_OFFSET", "input_sequence"), steps);
  layer.add_constant(data.array("weights_feature", {filters, inputs}));
  layer.add_constant(data.array("weights_time", {filters, memory}));
  layer.add_bias(kBias, filters / rank);
  layer.add_state(data.dtype("state"), {batch, filters * memory});
  layer.initial_state = Bytes::copy_of(data.array("state", {batch, filters * memory}).bytes());
  layer.op.options = {{"rank", rank}};
  layer.add_multiplier("MULTIPLIER_IN", "SHIFT_1");
  layer.add_multiplier("MULTIPLIER_OUT", "SHIFT_2");
  layer.op.stated.state_range = {
      static_cast<double>(layer.zero_point("IN_ACTIVATION_MIN", "state")),
      static_cast<double>(layer.zero_point("IN_ACTIVATION_MAX", "state"))};
  set_clamped_output(layer, {batch, filters / rank});
}

void lstm(LayerBuilder& layer) {
  constexpr std::string_view kGates[] = {"input", "forget", "cell", "output"};
  const TestData& data = layer.data;
  const int64_t batch = data.size("BATCH_SIZE"), cells = data.size("HIDDEN_SIZE");
  const int64_t time_major = data.integer("TIME_MAJOR", 0, 1);
  Shape shape = data.shape({"BATCH_SIZE", "TIME_STEPS", "INPUT_SIZE"});
  if (time_major != 0) std::swap(shape[0], shape[1]);
  // Despite its name, the input's macro is an offset.
  layer.add_input(kInput, shape, layer.negated_offset("INPUT_ZERO_POINT", kInput));
  for (const std::string_view source : {"input", "hidden"}) {
    for (const std::string_view gate : kGates) {
      const std::string name = fmt::format("{}_gate_{}_", gate, source);
      layer.add_constant(
          data.array(name + "weights", {cells, source == "input" ? shape[2] : cells}));
      layer.add_multiplier(name + "MULTIPLIER", name + "SHIFT");
    }
  }
  for (int peephole = 0; peephole < 3; ++peephole) layer.add_absent();
  for (const std::string_view gate : kGates) {
    layer.add_constant(data.array(fmt::format("{}_gate_bias", gate), {cells}));
  }
  for (int projection = 0; projection < 2; ++projection) layer.add_absent();
  for (const std::string name : {"FORGET_TO_CELL_", "INPUT_TO_CELL_", "OUTPUT_"}) {
    layer.add_multiplier(name + "MULTIPLIER", name + "SHIFT");
  }

  const int64_t zero_point = layer.zero_point("OUTPUT_ZERO_POINT", kExpected);
  const float cell_scale =
      std::ldexp(1.0F, static_cast<int>(data.integer("CELL_SCALE_POWER", -15, -1)));
  layer.add_state(data.dtype(kExpected), {batch, cells}, zero_point);
  layer.add_state(DType::kInt16, {batch, cells}, 0, cell_scale);
  // A clip of 0 or less means none, in CMSIS-NN as in a .tflite file.
  const double clip =
      static_cast<double>(data.integer("CELL_CLIP", INT32_MIN, INT32_MAX)) * cell_scale;
  layer.op.options = {{"time_major", time_major}, {"cell_clip", clip}};
  layer.set_output({shape[0], shape[1], cells}, zero_point);
}

constexpr VectorKind<LayerBuilder> kOperators[] = {
    {"lstm", "HIDDEN_SIZE TIME_STEPS", "", "UNIDIRECTIONAL_SEQUENCE_LSTM", lstm},
    {"svdf", "RANK FEATURE_BATCHES", "", "SVDF", svdf},
    {"batch_matmul", "LHS_ROWS RHS_ROWS", "", "BATCH_MATMUL", batch_matmul},
    {"softmax", "NUM_ROWS ROW_SIZE", "", "SOFTMAX", softmax},
    {"transpose", "PERM IN_DIM", "", "TRANSPOSE", transpose},
    {"pad", "PAD_VALUE PRE_PAD_N", "", "PAD", pad},
    {"add", "LEFT_SHIFT INPUT1_MULT", "", "ADD", add},
    {"mul", "INPUT1_OFFSET INPUT2_OFFSET", "", "MUL", multiply},
    {"maximum", "BATCH_1 BATCH_2", "max", "MAXIMUM", extremum},
    {"minimum", "BATCH_1 BATCH_2", "min", "MINIMUM", extremum},
    {"max_pool", "FILTER_W FILTER_H", "max", "MAX_POOL_2D", pool},
    {"avg_pool", "FILTER_W FILTER_H", "avg average", "AVERAGE_POOL_2D", pool},
    {"transpose_conv", "PAD_X_WITH_OFFSET PAD_Y_WITH_OFFSET", "", "TRANSPOSE_CONV",
     transposed_convolution},
    {"depthwise_conv", "CH_MULT", "", "DEPTHWISE_CONV_2D", depthwise_convolution},
    {"conv", "FILTER_X FILTER_Y", "", "CONV_2D", convolution},
    {"fully_connected", "ACCUMULATION_DEPTH OUT_CH", "", "FULLY_CONNECTED", fully_connected},
};

}  // namespace

Shape read_padding(const TestData& data, Shape& shape) {
  Shape padding;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::string_view side : {"PRE", "POST"}) {
      padding.push_back(data.natural(fmt::format("{}_PAD_{}", side, "NHWC"[axis])));
      shape[axis] += padding.back();
    }
  }
  return padding;
}

std::span<const VectorKind<LayerBuilder>> integer_operators() { return kOperators; }

}  // namespace assay::formats::cmsis
