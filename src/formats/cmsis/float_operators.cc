// What CMSIS-NN's float tests do with each macro. Their generator names most of them differently.
#include "base/fail.h"
#include "formats/cmsis/operators.h"

namespace assay::formats::cmsis {
namespace {

using tflite::kAbsent;
using tflite::OperatorEntry;

constexpr std::string_view kFloatInput = "input_data input input_tensor";
constexpr std::string_view kFloatWeights = "weights_data weights";
constexpr std::string_view kFloatBias = "biases_data biases bias";
constexpr std::string_view kFloatBatch = "INPUT_BATCHES BATCH_SIZE INPUT_N";

// The macros of a window, whose names start with `prefix`.
struct Window {
  const TestData& data;
  std::string prefix;

  int64_t size(std::string_view name) const { return data.size(prefix + std::string(name)); }

  OperatorEntry on(std::string name, std::vector<int> inputs) const {
    OperatorEntry op{std::move(name), std::move(inputs)};
    op.options = {{"stride_h", size("STRIDE_H")}, {"stride_w", size("STRIDE_W")}};
    if (data.has_macro(prefix + "DILATION_H")) {
      op.options.set("dilation_h_factor", size("DILATION_H"));
      op.options.set("dilation_w_factor", size("DILATION_W"));
    }
    op.stated.padding = {data.natural(prefix + "PADDING_H"), data.natural(prefix + "PADDING_W")};
    return op;
  }

  Shape filters(int64_t first, int64_t last) const {
    return {first, size("FILTER_H"), size("FILTER_W"), last};
  }
};

int images(FloatBuilder& folder, std::string_view names = kFloatInput,
           std::string_view channels = "IN_CH INPUT_C") {
  const TestData& data = folder.data;
  if (data.has_macro("LAYOUT") && !data.word("LAYOUT").ends_with("nhwc")) {
    fail<UnsupportedError>("{}: its layout is {}, but CMSIS-NN has only NHWC", data.path(),
                           data.word("LAYOUT"));
  }
  return folder.input(names, data.shape({kFloatBatch, "INPUT_H", "INPUT_W", channels}));
}

Shape float_output_images(const TestData& data) {
  return data.shape({kFloatBatch, "OUTPUT_H", "OUTPUT_W", "OUTPUT_C OUT_CH"});
}

void convolution(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const Window window{data};
  const Shape output = float_output_images(data);
  const Shape filters = folder.op_name == "DEPTHWISE_CONV_2D"
                            ? window.filters(1, output[3])
                            : window.filters(output[3], data.size("IN_CH"));
  std::vector<int> inputs = {images(folder), folder.constant(kFloatWeights, filters),
                             folder.bias(kFloatBias, output[3])};
  if (folder.op_name == "TRANSPOSE_CONV") {
    inputs = {folder.model.integers(output, {4}), inputs[1], inputs[0], inputs[2]};
  }
  folder.output(folder.clamp(folder.apply(window.on(folder.op_name, inputs), output)));
}

int dense(FloatBuilder& folder, int rows, const std::string& prefix, const Shape& weights) {
  return folder.apply({"FULLY_CONNECTED",
                       {rows, folder.constant(prefix + "weights_data", weights),
                        folder.bias(prefix + "biases_data", weights[0])}},
                      {folder.data.size(kFloatBatch), weights[0]});
}

void fully_connected(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int rows = folder.input(kFloatInput, data.shape({kFloatBatch, "INPUT_SIZE"}));
  folder.output(folder.clamp(dense(folder, rows, "", data.shape({"OUT_CH", "INPUT_SIZE"}))));
}

// With a flag set, the test passes the array that undoes the transposition, and the kernel reads
// that as if it had the other shape. The expected values follow suit.
void batch_matmul(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int64_t adj_x = data.integer("ADJ_X", 0, 1), adj_y = data.integer("ADJ_Y", 0, 1);
  const int left = folder.input(adj_x != 0 ? "lhs_transposed_tensor" : "lhs_input_tensor",
                                data.shape({"LHS_BATCH", "LHS_HEIGHT", "LHS_ROWS", "LHS_COLS"}));
  const int right = folder.input(adj_y != 0 ? "rhs_input_tensor" : "rhs_transposed_tensor",
                                 data.shape({"RHS_BATCH", "RHS_HEIGHT", "RHS_COLS", "RHS_ROWS"}));
  const OperatorEntry op{.name = folder.op_name,
                         .inputs = {left, right},
                         .options = {{"adj_x", adj_x}, {"adj_y", 1 - adj_y}}};
  const Shape output = data.shape({"OUTPUT_BATCH", "OUTPUT_HEIGHT", "OUTPUT_ROWS", "OUTPUT_COLS"});
  folder.output(folder.clamp(folder.apply(op, output), "ACTIVATION"));
}

void pool(FloatBuilder& folder) {
  const Window window{folder.data};
  OperatorEntry op = window.on(folder.op_name, {images(folder)});
  op.options.set("filter_height", window.size("FILTER_H"));
  op.options.set("filter_width", window.size("FILTER_W"));
  folder.output(folder.clamp(folder.apply(op, float_output_images(folder.data)), "ACTIVATION"));
}

void arithmetic(FloatBuilder& folder) {
  const Shape shape = folder.data.shape({"DST_SIZE"});
  folder.output(folder.clamp(folder.map(
      {folder.op_name, {folder.input("input1", shape), folder.input("input2", shape)}})));
}

void extremum(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int a =
      folder.input("input_tensor_1", data.shape({"BATCH_1", "HEIGHT_1", "WIDTH_1", "CHANNEL_1"}));
  const int b =
      folder.input("input_tensor_2", data.shape({"BATCH_2", "HEIGHT_2", "WIDTH_2", "CHANNEL_2"}));
  folder.output(folder.apply(
      {folder.op_name, {a, b}},
      data.shape({"OUTPUT_BATCH", "OUTPUT_HEIGHT", "OUTPUT_WIDTH", "OUTPUT_CHANNEL"})));
}

void batch_norm(FloatBuilder& folder) {
  const Shape channels = folder.data.shape({"INPUT_C"});
  const int scaled = folder.map({"MUL", {images(folder), folder.constant("scale", channels)}});
  folder.output(folder.map({"ADD", {scaled, folder.constant(kFloatBias, channels)}}));
}

void concatenation(FloatBuilder& folder) {
  const OperatorEntry op{
      .name = folder.op_name,
      .inputs = {images(folder, "lhs_input", "LHS_C"), images(folder, "rhs_input", "RHS_C")},
      .options = {{"axis", int64_t{3}}}};
  folder.output(
      folder.apply(op, folder.data.shape({kFloatBatch, "INPUT_H", "INPUT_W", "OUTPUT_C"})));
}

void pad(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int input = images(folder);
  Shape shape = folder.model.shape(input);
  const int padding = folder.model.integers(read_padding(data, shape), {4, 2});
  folder.output(
      folder.apply({"PADV2", {input, padding, folder.number(data.real("PAD_VALUE"))}}, shape));
}

void transpose(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int64_t rank = data.integer("NUM_DIMS", 1, 4);
  Shape order = {0, 1, 2, 3};
  for (int64_t axis = 0; axis < rank; ++axis) {
    order[axis] = data.integer(fmt::format("PERM_{}", axis), 0, rank - 1);
  }
  folder.output(folder.apply({folder.op_name, {images(folder), folder.model.integers(order, {4})}},
                             data.shape({"OUTPUT_N", "OUTPUT_H", "OUTPUT_W", "OUTPUT_C"})));
}

int softmax_of(FloatBuilder& folder, int rows) {
  return folder.map({.name = "SOFTMAX", .inputs = {rows}, .options = {{"beta", 1.0}}});
}

void softmax(FloatBuilder& folder) {
  folder.output(
      softmax_of(folder, folder.input(kFloatInput, folder.data.shape({"NUM_ROWS", "ROW_SIZE"}))));
}

// One folder has the results of several functions on one input.
void activations(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int input = folder.input(kFloatInput, data.shape({"SIZE"}));
  constexpr std::array<const char*, 2> kFunctions[] = {{"output_ref_sigmoid", "LOGISTIC"},
                                                       {"output_ref_tanh", "TANH"},
                                                       {"output_ref_hardswish", "HARD_SWISH"},
                                                       {"output_ref_leaky_relu", "LEAKY_RELU"}};
  for (const auto& [array, name] : kFunctions) {
    if (!data.has_array(array)) continue;
    const Fields options = {{"alpha", data.real("LEAKY_RELU_PARAM")}};
    folder.output(folder.map({.name = name, .inputs = {input}, .options = options}), array);
  }
  if (folder.expected.empty()) fail<FileError>("{}: it has the result of no function", data.path());
}

// The expected output is that of the last step.
void svdf(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int64_t batch = data.size(kFloatBatch), inputs = data.size("INPUT_SIZE");
  const int64_t filters = data.size("FEATURE_BATCHES"), memory = data.size("TIME_BATCHES");
  const int64_t rank = data.integer("RANK", 1, filters);
  const Shape state = {batch, filters * memory};
  const OperatorEntry op{
      .name = folder.op_name,
      .inputs = {folder.input("input_sequence", {batch, inputs}, data.size("SEQUENCE_STEPS")),
                 folder.constant("weights_feature", {filters, inputs}),
                 folder.constant("weights_time", {filters, memory}),
                 folder.bias(kFloatBias, filters / rank),
                 folder.model.state(DType::kFloat32, state)},
      .options = {{"rank", rank}},
      .stated = {
          .state_range = {{data.real("INPUT_ACTIVATION_MIN"), data.real("INPUT_ACTIVATION_MAX")}}}};
  folder.initial_state = Bytes::copy_of(folder.widened("initial_state", state).bytes());
  folder.output(folder.clamp(folder.apply(op, {batch, filters / rank}), "OUTPUT_ACTIVATION"));
}

void lstm(FloatBuilder& folder) {
  constexpr std::string_view kGates[] = {"input", "forget", "cell", "output"};
  const TestData& data = folder.data;
  const int64_t batch = data.size("BATCH_SIZE"), cells = data.size("HIDDEN_SIZE");
  const int64_t time_major = data.integer("TIME_MAJOR", 0, 1);
  Shape shape = data.shape({"BATCH_SIZE", "TIME_STEPS", "INPUT_SIZE"});
  if (time_major != 0) std::swap(shape[0], shape[1]);
  OperatorEntry op{folder.op_name, {folder.input(kFloatInput, shape)}};
  for (const std::string_view source : {"input", "hidden"}) {
    for (const std::string_view gate : kGates) {
      op.inputs.push_back(folder.constant(fmt::format("{}_{}_weights", gate, source),
                                          {cells, source == "input" ? shape[2] : cells}));
    }
  }
  op.inputs.insert(op.inputs.end(), 3, kAbsent);  // Peepholes.
  for (const std::string_view gate : kGates) {
    op.inputs.push_back(folder.constant(fmt::format("{}_bias", gate), {cells}));
  }
  op.inputs.insert(op.inputs.end(), 2, kAbsent);  // Projection.
  for (int state = 0; state < 2; ++state) {
    op.inputs.push_back(folder.model.state(DType::kFloat32, {batch, cells}));
  }
  op.options = {{"time_major", time_major},
                {"cell_clip", data.real("CELL_CLIP")},
                {"fused_activation_function", static_cast<int64_t>(tflite::Activation::kTanh)}};
  folder.output(folder.apply(op, {shape[0], shape[1], cells}));
}

// Blocks of a depthwise and a pointwise convolution, then a pool, a dense layer and a softmax.
void separable_network(FloatBuilder& folder) {
  const TestData& data = folder.data;
  const int64_t channels = data.size("CHANNELS");
  int features = images(folder);
  const auto convolve = [&](const char* op, const Window& window, const Shape& filters,
                            const std::string& arrays) {
    const std::vector<int> inputs = {features, folder.constant(arrays + "weights_data", filters),
                                     folder.bias(arrays + "biases_data", channels)};
    features = folder.clamp(folder.map(window.on(op, inputs)), "RELU");
  };
  const Window depthwise{data, "DEPTHWISE_"}, pointwise{data, "POINTWISE_"}, pool{data, "AVGPOOL_"};
  for (int64_t block = 0; block < data.size("NUM_BLOCKS"); ++block) {
    convolve("DEPTHWISE_CONV_2D", depthwise, depthwise.filters(1, channels),
             fmt::format("dwconv{}_", block));
    convolve("CONV_2D", pointwise, pointwise.filters(channels, channels),
             fmt::format("pwconv{}_", block));
  }
  const int pooled = folder.apply(
      {.name = "AVERAGE_POOL_2D",
       .inputs = {features},
       .options = {{"filter_height", pool.size("FILTER_H")},
                   {"filter_width", pool.size("FILTER_W")}},
       .stated = {.padding = {{0, 0}}}},
      {data.size(kFloatBatch), pool.size("OUTPUT_H"), pool.size("OUTPUT_W"), channels});
  folder.output(
      softmax_of(folder, dense(folder, pooled, "fc_", data.shape({"NUM_CLASSES", "POOLED_SIZE"}))));
}

// The ceilings are tolerances of CMSIS-NN's own tests. Kinds without one only move values.
constexpr VectorKind<FloatBuilder> kFloatOperators[] = {
    {"ds_cnn", "NUM_BLOCKS", "", "", separable_network, 1e-4, 2.5e-2},
    {"lstm", "HIDDEN_SIZE TIME_STEPS", "", "UNIDIRECTIONAL_SEQUENCE_LSTM", lstm, 2e-5, 8e-2},
    {"svdf", "RANK FEATURE_BATCHES", "", "SVDF", svdf, 2e-4, 8e-3},
    {"batch_matmul", "LHS_ROWS RHS_ROWS", "", "BATCH_MATMUL", batch_matmul, 2e-4, 8e-3},
    {"softmax", "NUM_ROWS ROW_SIZE", "", "SOFTMAX", softmax, 2e-4, 5e-3},
    {"activation", "LEAKY_RELU_PARAM", "", "", activations, 2e-4, 5e-3},
    {"transpose", "PERM_0 NUM_DIMS", "", "TRANSPOSE", transpose},
    {"pad", "PAD_VALUE PRE_PAD_N", "", "PAD", pad},
    {"concatenation", "LHS_C RHS_C", "", "CONCATENATION", concatenation},
    {"add", "LEFT_SHIFT INPUT1_MULT", "", "ADD", arithmetic, 2e-4, 6e-3},
    {"mul", "INPUT1_OFFSET INPUT2_OFFSET", "", "MUL", arithmetic, 2e-4, 8e-3},
    {"maximum", "BATCH_1 BATCH_2", "max", "MAXIMUM", extremum},
    {"minimum", "BATCH_1 BATCH_2", "min", "MINIMUM", extremum},
    {"transpose_conv", "PADDING_OFFSET_H PADDING_OFFSET_W", "", "TRANSPOSE_CONV", convolution, 2e-5,
     5e-2},
    {"depthwise_conv", "CH_MULT", "", "DEPTHWISE_CONV_2D", convolution, 5e-4, 2e-2},
    {"conv", "DILATION_H DILATION_W", "", "CONV_2D", convolution, 5e-4, 4e-2},
    {"max_pool", "FILTER_W FILTER_H", "max", "MAX_POOL_2D", pool},
    {"avg_pool", "FILTER_W FILTER_H", "avg average", "AVERAGE_POOL_2D", pool, 2e-4, 8e-3},
    {"fully_connected", "HAS_BIAS OUT_CH", "", "FULLY_CONNECTED", fully_connected, 2e-4, 2e-2},
    {"batch_norm", "INPUT_C", "", "", batch_norm, 1e-5, 5e-3},
};

}  // namespace

std::span<const VectorKind<FloatBuilder>> float_operators() { return kFloatOperators; }

}  // namespace assay::formats::cmsis
