// The counterpart of operators.cc.
#include "formats/cmsis/write.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "ops/expression.h"

namespace assay::formats::cmsis {
namespace {

void expect_activations(const SampledTensor& operand) {
  const DType dtype = operand.values.dtype();
  if (dtype != DType::kInt8 && dtype != DType::kInt16) {
    fail<UnsupportedError>("CMSIS-NN's vectors are int8 or int16, and it has {}", name_of(dtype));
  }
  if (operand.values.size() == 0) fail<UnsupportedError>("one of its tensors is empty");
}

Shape with_rank_4(Shape shape) {
  if (shape.size() < 4) shape.insert(shape.begin(), 4 - shape.size(), 1);
  return shape;
}

Shape integers_of(const Tensor& tensor) {
  const Tensor wide = graph::convert(tensor, DType::kInt64);
  return {wide.values<int64_t>().begin(), wide.values<int64_t>().end()};
}

class Writer {
 public:
  Writer(const Sample& sample, HeaderWriter& headers)
      : sample_(sample), stated_(sample.op.stated), output_(sample.output.values), out_(headers) {}

  void convolution() {
    windowed_product(0, 2);
    const int64_t group_inputs = input(1).values.shape()[3];
    if (group_inputs != input(0).values.shape()[3]) out_.macro("FILTER_CH", group_inputs);
  }

  void depthwise_convolution() {
    windowed_product(0, 2);
    out_.macro("CH_MULT", output_.shape()[3] / input(0).values.shape()[3]);
  }

  void transposed_convolution() {
    const Shape& filters = input(1).values.shape();
    windowed_product(2, 3);
    // What is cut off at the far ends.
    const auto cut = [&](int axis, std::string_view stride) {
      const int64_t reach = (input(2).values.shape()[axis] - 1) * option(stride, 1) + filters[axis];
      return std::max<int64_t>(reach - output_.shape()[axis] - padding()[axis - 1], 0);
    };
    out_.macros("PAD_Y_WITH_OFFSET PAD_X_WITH_OFFSET",
                Shape{cut(1, "stride_h"), cut(2, "stride_w")});
  }

  void fully_connected() {
    const Shape& weights = input(1).values.shape();
    out_.macros("OUT_CH ACCUMULATION_DEPTH", weights);
    out_.macros("IN_CH INPUT_W INPUT_H INPUT_SIZE", Shape{weights[1], 1, 1, weights[1]});
    out_.macro("INPUT_BATCHES", output_.size() / weights[0]);
    out_.macro("FILTER_OFFSET", -input(1).zero_point);
    product(0, 2, weights[0]);
    if (stated_.multipliers.size() > 1) return multiplier_arrays(weights[0]);
    multiplier(0, "OUTPUT_MULTIPLIER OUTPUT_SHIFT");
  }

  void batch_matmul() {
    matrices(0, "lhs", "LHS_BATCH LHS_HEIGHT LHS_ROWS LHS_COLS", "LHS_OFFSET");
    matrices(1, "rhs", "RHS_BATCH RHS_HEIGHT RHS_ROWS RHS_COLS", "RHS_OFFSET");
    out_.macros("ADJ_X ADJ_Y", Shape{option("adj_x"), option("adj_y")});
    out_.macros("OUTPUT_BATCH OUTPUT_HEIGHT OUTPUT_ROWS OUTPUT_COLS", with_rank_4(output_.shape()));
    multiplier(0, "OUTPUT_MULTIPLIER OUTPUT_SHIFT");
    clamped_output("ACTIVATION_MIN ACTIVATION_MAX");
    out_.array("output", output_);
  }

  void pool() {
    const Shape& output = output_.shape();
    out_.word("LAYER_TYPE", sample_.op.name == "MAX_POOL_2D" ? "maxpool" : "avgpool");
    out_.macro("BATCH_SIZE", output[0]);
    out_.macros("INPUT_N INPUT_H INPUT_W INPUT_C", input(0).values.shape());
    out_.macros("FILTER_H FILTER_W STRIDE_H STRIDE_W",
                Shape{option("filter_height"), option("filter_width"), option("stride_h", 1),
                      option("stride_w", 1)});
    out_.macros("PADDING_H PADDING_W", padding());
    out_.macros("OUTPUT_H OUTPUT_W OUTPUT_C", std::span(output).subspan(1));
    out_.macros("ACTIVATION_MIN ACTIVATION_MAX", output_range());
    out_.array("input_tensor", activations(0).values);
    out_.array("output", output_);
  }

  void add() {
    multiplier(0, "INPUT1_MULT INPUT1_SHIFT");
    multiplier(1, "INPUT2_MULT INPUT2_SHIFT");
    out_.macro("LEFT_SHIFT", stated_.left_shift.value_or(0));
    elementwise(2);
  }

  void multiply() { elementwise(0); }

  void extremum() {
    out_.word("LAYER_TYPE", sample_.op.name == "MAXIMUM" ? "maximum" : "minimum");
    out_.macros("BATCH_1 HEIGHT_1 WIDTH_1 CHANNEL_1", with_rank_4(input(0).values.shape()));
    out_.macros("BATCH_2 HEIGHT_2 WIDTH_2 CHANNEL_2", with_rank_4(input(1).values.shape()));
    out_.macros("OUTPUT_BATCH OUTPUT_HEIGHT OUTPUT_WIDTH OUTPUT_CHANNEL",
                with_rank_4(output_.shape()));
    out_.array("input_tensor_1", activations(0).values);
    out_.array("input_tensor_2", activations(1).values);
    out_.array("output", output_);
  }

  void pad() {
    Shape padding = integers_of(input(1).values);
    if (padding.size() < 8) padding.insert(padding.begin(), 8 - padding.size(), 0);
    out_.macros("INPUT_N INPUT_H INPUT_W INPUT_C", with_rank_4(input(0).values.shape()));
    out_.macros(
        "PRE_PAD_N POST_PAD_N PRE_PAD_H POST_PAD_H PRE_PAD_W POST_PAD_W PRE_PAD_C POST_PAD_C",
        padding);
    out_.macro("PAD_VALUE",
               has_input(2) ? integers_of(input(2).values).at(0) : sample_.output.zero_point);
    out_.macro("OUTPUT_SIZE", output_.size());
    out_.array("input_tensor", activations(0).values);
    out_.array("output", output_);
  }

  void transpose() {
    Shape axes = integers_of(input(1).values);
    for (int64_t& axis : axes) axis += axis < 0 ? std::ssize(axes) : 0;
    out_.list("IN_DIM", input(0).values.shape());
    out_.list("OUT_DIM", output_.shape());
    out_.list("PERM", axes);
    out_.macros("PERM_SIZE SIZE", Shape{std::ssize(axes), output_.size()});
    out_.array("input_tensor", activations(0).values);
    out_.array("output", output_);
  }

  void softmax() {
    const int64_t row = with_rank_4(output_.shape()).back();
    out_.macros("NUM_ROWS ROW_SIZE", Shape{output_.size() / row, row});
    multiplier(0, "INPUT_MULT INPUT_LEFT_SHIFT");
    if (stated_.diff_min) out_.macro("DIFF_MIN", *stated_.diff_min);
    out_.array("input", activations(0).values);
    out_.array("output_ref", output_);
  }

  void svdf() {
    const Tensor& state = input(4).values;
    out_.macros("INPUT_BATCHES INPUT_SIZE", input(0).values.shape());
    out_.macros("FEATURE_BATCHES TIME_BATCHES", input(2).values.shape());
    out_.macro("RANK", option("rank"));
    multiplier(0, "MULTIPLIER_IN SHIFT_1");
    multiplier(1, "MULTIPLIER_OUT SHIFT_2");
    out_.macros("IN_ACTIVATION_MIN IN_ACTIVATION_MAX", range_of(state.dtype()));
    out_.macro("INPUT_OFFSET", input(0).zero_point);
    out_.array("input_sequence", activations(0).values);
    out_.array("weights_feature", input(1).values);
    out_.array("weights_time", input(2).values);
    out_.array("state", state);
    bias(3, output_.shape().back());
    clamped_output("OUT_ACTIVATION_MIN OUT_ACTIVATION_MAX");
    out_.array("output_ref", output_);
  }

  void lstm() {
    constexpr std::string_view kGates[] = {"input", "forget", "cell", "output"};
    constexpr size_t kFirstBias = 12, kCellState = 19;
    const bool time_major = option("time_major") != 0;
    out_.macros(
        time_major ? "TIME_STEPS BATCH_SIZE INPUT_SIZE" : "BATCH_SIZE TIME_STEPS INPUT_SIZE",
        input(0).values.shape());
    out_.macros("TIME_MAJOR HIDDEN_SIZE", Shape{time_major, output_.shape().back()});
    out_.macros("INPUT_ZERO_POINT OUTPUT_ZERO_POINT",
                Shape{-input(0).zero_point, sample_.output.zero_point});
    size_t next = 0;
    for (const std::string_view source : {"input", "hidden"}) {
      for (const std::string_view gate : kGates) {
        multiplier(next++, fmt::format("{0}_gate_{1}_MULTIPLIER {0}_gate_{1}_SHIFT", gate, source));
        out_.array(fmt::format("{}_gate_{}_weights", gate, source), input(next).values);
      }
    }
    for (const std::string_view name : {"FORGET_TO_CELL", "INPUT_TO_CELL", "OUTPUT"}) {
      multiplier(next++, fmt::format("{0}_MULTIPLIER {0}_SHIFT", name));
    }
    for (size_t gate = 0; gate < std::size(kGates); ++gate) {
      out_.array(fmt::format("{}_gate_bias", kGates[gate]), input(kFirstBias + gate).values);
    }
    const Fields& options = sample_.op.options;
    const double scale = input(kCellState).scale;
    const double clip =
        options.find("cell_clip") != nullptr ? options.real("cell_clip") / scale : 0;
    out_.macro("CELL_SCALE_POWER", std::lround(std::log2(scale)));
    out_.macro("CELL_CLIP", static_cast<int64_t>(std::clamp<double>(clip, 0, INT16_MAX)));
    out_.array("input_tensor", activations(0).values);
    out_.array("output", output_);
  }

 private:
  static Shape range_of(DType dtype) {
    return {graph::lowest_integer(dtype), graph::highest_integer(dtype)};
  }

  bool has_input(size_t index) const {
    return index < sample_.inputs.size() && sample_.inputs[index];
  }

  const SampledTensor& input(size_t index) const {
    if (!has_input(index))
      fail<UnsupportedError>("CMSIS-NN needs its input {}, which it lacks", index);
    return *sample_.inputs[index];
  }

  const SampledTensor& activations(size_t index) const {
    expect_activations(input(index));
    return input(index);
  }

  int64_t option(std::string_view name, int64_t absent = 0) const {
    return sample_.op.options.find(name) != nullptr ? sample_.op.options.integer(name) : absent;
  }

  std::array<int64_t, 2> padding() const {
    return stated_.padding.value_or(std::array<int64_t, 2>{});
  }

  Shape output_range() const {
    const std::optional<tflite::Range>& range = stated_.output_range;
    return range ? Shape{range->lowest, range->highest} : range_of(output_.dtype());
  }

  void clamped_output(std::string_view names) {
    out_.macro("OUTPUT_OFFSET", sample_.output.zero_point);
    out_.macros(names, output_range());
  }

  tflite::Multiplier multiplier_at(size_t index) const {
    if (index < stated_.multipliers.size()) return stated_.multipliers[index];
    fail<UnsupportedError>("it is not computed with CMSIS-NN's multipliers");
  }

  void multiplier(size_t index, std::string_view names) {
    out_.macros(names, Shape{multiplier_at(index).fraction, multiplier_at(index).exponent});
  }

  void multiplier_arrays(int64_t channels) {
    std::vector<int32_t> fractions, shifts;
    for (int64_t channel = 0; channel < channels; ++channel) {
      const tflite::Multiplier each = multiplier_at(stated_.multipliers.size() > 1 ? channel : 0);
      fractions.push_back(each.fraction);
      shifts.push_back(each.exponent);
    }
    out_.array("output_mult", {DType::kInt32, Shape{channels}, fractions.data()});
    out_.array("output_shift", {DType::kInt32, Shape{channels}, shifts.data()});
  }

  void bias(size_t index, int64_t channels) {
    const DType usual = output_.dtype() == DType::kInt16 ? DType::kInt64 : DType::kInt32;
    if (!has_input(index)) return out_.array("biases", Tensor(usual, {channels}));
    const Tensor& given = input(index).values;
    const Shape values =
        given.size() == 1 ? Shape(channels, integers_of(given)[0]) : integers_of(given);
    out_.array("biases",
               graph::convert({DType::kInt64, Shape{channels}, values.data()}, given.dtype()));
  }

  // What convolutions and dense layers share.
  void product(size_t images, size_t biases, int64_t channels) {
    out_.macro("INPUT_OFFSET", -input(images).zero_point);
    out_.array("input", activations(images).values);
    if (input(1).values.dtype() == DType::kInt4) out_.word("W_TYPE", "INT4");
    out_.array("weights", input(1).values);
    bias(biases, channels);
    clamped_output("OUT_ACTIVATION_MIN OUT_ACTIVATION_MAX");
    out_.array("output_ref", output_);
  }

  void windowed_product(size_t images, size_t biases) {
    const Tensor& source = input(images).values;
    out_.macros("INPUT_BATCHES INPUT_H INPUT_W IN_CH", source.shape());
    out_.macro("INPUT_SIZE", source.size() / source.shape()[0]);
    out_.macros("OUTPUT_H OUTPUT_W OUT_CH", std::span(output_.shape()).subspan(1));
    out_.macros("FILTER_Y FILTER_X", std::span(input(1).values.shape()).subspan(1, 2));
    out_.macros("STRIDE_Y STRIDE_X DILATION_Y DILATION_X",
                Shape{option("stride_h", 1), option("stride_w", 1), option("dilation_h_factor", 1),
                      option("dilation_w_factor", 1)});
    out_.macros("PAD_Y PAD_X", padding());
    product(images, biases, output_.shape()[3]);
    multiplier_arrays(output_.shape()[3]);
  }

  // CMSIS-NN leaves transposing to its caller, so its tests have each matrix both ways.
  void matrices(size_t index, const std::string& side, std::string_view sizes,
                std::string_view offset) {
    const Tensor& values = activations(index).values;
    out_.macros(sizes, with_rank_4(values.shape()));
    out_.macro(offset, -input(index).zero_point);
    out_.array(side + "_input_tensor", values);
    out_.array(side + "_transposed_tensor", ops::rearranged(values, [](const ops::Expr& matrix) {
                 return matrix.with_rank(4).transpose({0, 1, 3, 2});
               }));
  }

  // CMSIS-NN's kernels do not broadcast.
  void elementwise(size_t output_multiplier) {
    const auto broadcast = [&](const ops::Expr& operand) {
      return operand.broadcast(output_.shape());
    };
    out_.macros("INPUT1_OFFSET INPUT2_OFFSET", Shape{-input(0).zero_point, -input(1).zero_point});
    multiplier(output_multiplier, "OUTPUT_MULT OUTPUT_SHIFT");
    out_.array("input1", ops::rearranged(activations(0).values, broadcast));
    out_.array("input2", ops::rearranged(activations(1).values, broadcast));
    clamped_output("OUT_ACTIVATION_MIN OUT_ACTIVATION_MAX");
    out_.array("output_ref", output_);
  }

  const Sample& sample_;
  const tflite::StatedParameters& stated_;
  const Tensor& output_;
  HeaderWriter& out_;
};

using Layout = void (Writer::*)();

Layout layout_for(std::string_view op) {
  constexpr std::pair<std::string_view, Layout> kLayouts[] = {
      {"CONV_2D", &Writer::convolution},
      {"DEPTHWISE_CONV_2D", &Writer::depthwise_convolution},
      {"TRANSPOSE_CONV", &Writer::transposed_convolution},
      {"FULLY_CONNECTED", &Writer::fully_connected},
      {"BATCH_MATMUL", &Writer::batch_matmul},
      {"MAX_POOL_2D", &Writer::pool},
      {"AVERAGE_POOL_2D", &Writer::pool},
      {"ADD", &Writer::add},
      {"MUL", &Writer::multiply},
      {"MAXIMUM", &Writer::extremum},
      {"MINIMUM", &Writer::extremum},
      {"PAD", &Writer::pad},
      {"PADV2", &Writer::pad},
      {"TRANSPOSE", &Writer::transpose},
      {"SOFTMAX", &Writer::softmax},
      {"SVDF", &Writer::svdf},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", &Writer::lstm}};
  for (const auto& [name, layout] : kLayouts) {
    if (name == op) return layout;
  }
  fail<UnsupportedError>("CMSIS-NN has no vectors for this operator");
}

}  // namespace

void expect_layout_for(std::string_view op) { layout_for(op); }

void write_vectors(const Sample& sample, HeaderWriter& headers) {
  const Layout layout = layout_for(sample.op.name);
  expect_activations(sample.output);
  headers.macro("DST_SIZE", sample.output.values.size());
  if (sample.rounds_once) headers.macro("SINGLE_ROUNDING", 1);
  (Writer(sample, headers).*layout)();
}

}  // namespace assay::formats::cmsis
