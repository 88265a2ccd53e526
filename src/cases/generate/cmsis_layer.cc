#include "cases/generate/cmsis_layer.h"

#include <algorithm>
#include <cmath>

#include "base/parse.h"
#include "cases/generate/draft.h"
#include "cases/inputs.h"
#include "formats/tensors/packing.h"
#include "formats/tflite/families/lstm.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/tables.h"
#include "graph/elements.h"
#include "ops/expression.h"

namespace assay::cases {
namespace {

namespace lite = formats::tflite;
using enum DType;

// The one layer of a case, at one step.
class OnlyLayer {
 public:
  OnlyLayer(const Specimen& specimen, int64_t step)
      : op(specimen.first_layer),
        specimen_(specimen),
        main_(std::get<lite::Model>(specimen.model).subgraphs[0]),
        step_(step) {}

  const lite::OperatorEntry& op;

  bool has(size_t input) const {
    return input < op.inputs.size() && op.inputs[input] != lite::kAbsent;
  }
  const lite::Tensor& in(size_t input) const { return main_.tensors[op.inputs[input]]; }
  const lite::Tensor& out() const { return main_.tensors[op.outputs[0]]; }
  int32_t option(std::string_view name, int64_t absent = 0) const {
    return static_cast<int32_t>(op.options.find(name) != nullptr ? op.options.integer(name)
                                                                 : absent);
  }

  Tensor values(size_t input) const {
    const lite::Tensor& tensor = in(input);
    const auto given = std::ranges::find(main_.inputs, op.inputs[input]);
    if (given != main_.inputs.end())
      return Tensor(step_of(specimen_.inputs[given - main_.inputs.begin()], step_));
    if (!tensor.is_variable) return Tensor({tensor.dtype, tensor.shape, tensor.data.data()});
    Tensor state(tensor.dtype, tensor.shape);
    if (tensor.dtype == kInt8)
      std::ranges::fill(state.values<int8_t>(), static_cast<int8_t>(zero(tensor)));
    return state;
  }
  int32_t integer(size_t input, int64_t offset) const {
    return static_cast<int32_t>(
        graph::load_integer(in(input).dtype, values(input).bytes().data(), offset));
  }
  static int32_t zero(const lite::Tensor& tensor) {
    const std::vector<int64_t>& zeros = tensor.quantization.zero_points;
    return zeros.empty() ? 0 : static_cast<int32_t>(zeros[0]);
  }

 private:
  const Specimen& specimen_;
  const lite::Subgraph& main_;
  int64_t step_;
};

bool has_int32_sums(const OnlyLayer& layer, size_t bias) {
  return layer.has(bias) ? layer.in(bias).dtype == kInt32
                         : layer.option("quantized_bias_type") == lite::type_code("int32");
}

int32_t product_function(const OnlyLayer& layer) {
  const std::string& name = layer.op.name;
  const bool is_transposed = name == "TRANSPOSE_CONV";
  const lite::Tensor &input = layer.in(is_transposed ? 2 : 0), &weights = layer.in(1);
  const bool is_s16 = input.dtype == kInt16, is_s4 = weights.dtype == kInt4;
  expect_fit((weights.dtype == kInt8 || is_s4) && !(is_s16 && is_s4) && layer.zero(weights) == 0 &&
                 input.dtype == layer.out().dtype,
             "CMSIS-NN takes no such weights");
  const int32_t offset = is_s16 ? 2 : is_s4 ? 1 : 0;
  if (name == "CONV_2D") {
    expect_fit(offset == 0 || input.shape[3] == weights.shape[3],
               "CMSIS-NN has groups only for int8");
    return ASSAY_CONV_S8 + offset;
  }
  expect_fit(!is_s16 || !has_int32_sums(layer, 2),
             "CMSIS-NN takes an int32 bias with int16 only in a convolution");
  if (name == "DEPTHWISE_CONV_2D") return ASSAY_DEPTHWISE_S8 + offset;
  expect_fit(offset == 0 || (!is_transposed && layer.op.stated.multipliers.size() == 1),
             "CMSIS-NN has this only for int8");
  return is_transposed ? ASSAY_TRANSPOSE_CONV_S8 : ASSAY_FULLY_CONNECTED_S8 + offset;
}

int32_t function_of(const OnlyLayer& layer) {
  const std::string& name = layer.op.name;
  expect_fit(layer.op.outputs.size() == 1 && layer.has(0), "CMSIS-NN has no function for it");
  const DType dtype = layer.out().dtype;
  expect_fit(dtype == kInt8 || dtype == kInt16, "CMSIS-NN computes int8 and int16");
  const size_t rank = layer.out().shape.size();
  expect_fit(graph::element_count(layer.out().shape) > 0, "it is empty");
  if (lists("CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED", name))
    return product_function(layer);
  const int32_t wide = dtype == kInt16 ? 1 : 0;
  const DType input = layer.in(0).dtype;
  if (name == "SOFTMAX") return input == kInt16 ? ASSAY_SOFTMAX_S16 : ASSAY_SOFTMAX_S8 + wide;
  expect_fit(input == dtype && rank <= 4, "CMSIS-NN has no function for it");
  if (name == "SVDF") {
    expect_fit(layer.zero(layer.in(4)) == 0, "CMSIS-NN's state has no zero point");
    return layer.in(4).dtype == kInt8 ? ASSAY_SVDF_S8 : ASSAY_SVDF_STATE_S16;
  }
  if (name == "UNIDIRECTIONAL_SEQUENCE_LSTM") {
    const auto has_any = [&](size_t first, size_t end) {
      while (first < end && !layer.has(first)) ++first;
      return first < end;
    };
    expect_fit(layer.has(1) && !has_any(9, 12) && !has_any(16, 18) && !has_any(20, 24),
               "CMSIS-NN has only the plain LSTM");
    return ASSAY_LSTM_S8 + wide;
  }
  if (name == "AVERAGE_POOL_2D") return ASSAY_AVERAGE_POOL_S8 + wide;
  if (name == "MAX_POOL_2D") return ASSAY_MAX_POOL_S8 + wide;
  if (name == "BATCH_MATMUL" && layer.in(1).dtype == dtype) return ASSAY_BATCH_MATMUL_S8 + wide;
  if (!layer.op.stated.multipliers.empty() && name == "ADD") return ASSAY_ADD_S8 + wide;
  if (!layer.op.stated.multipliers.empty() && name == "MUL") return ASSAY_MUL_S8 + wide;
  expect_fit(dtype == kInt8, "CMSIS-NN has no function for it");
  if (name == "MAXIMUM") return ASSAY_MAXIMUM_S8;
  if (name == "MINIMUM") return ASSAY_MINIMUM_S8;
  if (name == "PAD" || name == "PADV2") return ASSAY_PAD_S8;
  if (name == "TRANSPOSE" && rank > 0) return ASSAY_TRANSPOSE_S8;
  if (name == "RESHAPE") return ASSAY_RESHAPE_S8;
  expect_fit(name == "CONCATENATION", "CMSIS-NN has no function for it");
  expect_fit(
      layer.op.inputs.size() == 2 && rank > 0 && std::ranges::max(layer.out().shape) <= UINT16_MAX,
      "the runner joins two inputs, with sizes of 16 bits");
  return ASSAY_CONCATENATION_S8;
}

assay_dims dims_of(Shape shape, bool pads_in_front = true) {
  shape.insert(pads_in_front ? shape.begin() : shape.end(), 4 - std::min<size_t>(shape.size(), 4),
               1);
  const auto at = [&](int axis) { return static_cast<int32_t>(shape[axis]); };
  return {at(0), at(1), at(2), at(3)};
}

class CallWriter {
 public:
  explicit CallWriter(const OnlyLayer& layer) : from_(layer), l_(call_.layer) {}

  RunnerCall write() {
    const lite::StatedParameters& stated = from_.op.stated;
    const lite::Tensor& out = from_.out();
    l_.function = function_of(from_);
    l_.output = dims_of(out.shape);
    l_.bytes[ASSAY_OUTPUT] = graph::byte_count(out.dtype, out.shape);
    l_.output_offset = from_.zero(out);
    const lite::Range range = stated.output_range.value_or(
        lite::Range{graph::lowest_integer(out.dtype), graph::highest_integer(out.dtype)});
    l_.min = static_cast<int32_t>(range.lowest), l_.max = static_cast<int32_t>(range.highest);
    l_.left_shift = stated.left_shift.value_or(0);
    l_.diff_min = static_cast<int32_t>(stated.diff_min.value_or(0));
    l_.stride_h = from_.option("stride_h", 1), l_.stride_w = from_.option("stride_w", 1);
    l_.dilation_h = from_.option("dilation_h_factor", 1),
    l_.dilation_w = from_.option("dilation_w_factor", 1);
    if (stated.padding) l_.pad_before = dims_of({0, (*stated.padding)[0], (*stated.padding)[1], 0});
    const size_t input = l_.function == ASSAY_TRANSPOSE_CONV_S8 ? 2 : 0;
    l_.input = dims_of(from_.in(input).shape);
    l_.input_offset = -from_.zero(from_.in(input));
    put(ASSAY_INPUT, from_.values(input));
    multipliers(l_.function <= ASSAY_TRANSPOSE_CONV_S8 ? l_.output.c
                                                       : std::ssize(stated.multipliers));
    particulars();
    return std::move(call_);
  }

 private:
  void put(assay_buffer buffer, const TensorView& tensor) {
    call_.buffers[buffer] = formats::pack(tensor);
    l_.bytes[buffer] = call_.buffers[buffer].size();
  }

  void multipliers(int64_t count) {
    const std::vector<lite::Multiplier>& stated = from_.op.stated.multipliers;
    std::vector<int32_t> fractions, shifts;
    for (int64_t i = 0; i < count; ++i) {
      fractions.push_back(stated.at(i % stated.size()).fraction);
      shifts.push_back(stated.at(i % stated.size()).exponent);
    }
    put(ASSAY_MULTIPLIERS, {kInt32, Shape{count}, fractions.data()});
    put(ASSAY_SHIFTS, {kInt32, Shape{count}, shifts.data()});
  }

  void second_operand(const Tensor& values) {
    l_.filter = dims_of(values.shape());
    l_.filter_offset = -from_.zero(from_.in(1));
    put(ASSAY_WEIGHTS, values);
  }

  void product() {
    second_operand(from_.values(1));
    const size_t bias = l_.function == ASSAY_TRANSPOSE_CONV_S8 ? 3 : 2;
    if (from_.has(bias)) put(ASSAY_BIAS, from_.values(bias));
    l_.has_int32_bias = has_int32_sums(from_, bias);
    if (l_.function == ASSAY_TRANSPOSE_CONV_S8) {
      l_.pad_after.h =
          std::max((l_.input.h - 1) * l_.stride_h + l_.filter.h - l_.output.h - l_.pad_before.h,
                   l_.pad_before.h);
      l_.pad_after.w =
          std::max((l_.input.w - 1) * l_.stride_w + l_.filter.w - l_.output.w - l_.pad_before.w,
                   l_.pad_before.w);
    } else if (l_.function >= ASSAY_FULLY_CONNECTED_S8) {
      const int64_t outputs = l_.filter.w, depth = l_.filter.c,
                    rows = graph::element_count(from_.out().shape) / outputs;
      l_.input = dims_of({rows, 1, 1, depth}), l_.filter = dims_of({depth, 1, 1, outputs}),
      l_.output = dims_of({rows, 1, 1, outputs});
    }
  }

  // The library wants the depth last on both sides.
  void batch_matmul() {
    const auto matrices = [&](size_t input, bool swaps) {
      if (!swaps) return from_.values(input);
      return ops::rearranged(from_.values(input), [](const ops::Expr& x) {
        return x.with_rank(4).transpose({0, 1, 3, 2});
      });
    };
    const Tensor left = matrices(0, from_.option("adj_x") != 0);
    l_.input = dims_of(left.shape());
    put(ASSAY_INPUT, left);
    second_operand(matrices(1, from_.option("adj_y") == 0));
  }

  // Its sums and products do not broadcast.
  void elementwise() {
    const auto whole = [&](size_t input) {
      if (from_.in(input).shape == from_.out().shape) return from_.values(input);
      return ops::rearranged(from_.values(input),
                             [&](const ops::Expr& x) { return x.broadcast(from_.out().shape); });
    };
    put(ASSAY_INPUT, whole(0));
    second_operand(whole(1));
  }

  void pad() {
    Shape before(4), after(4);
    const int64_t rank = std::ssize(from_.in(0).shape);
    for (int64_t axis = 0; axis < rank; ++axis) {
      before[4 - rank + axis] = from_.integer(1, 2 * axis);
      after[4 - rank + axis] = from_.integer(1, 2 * axis + 1);
    }
    l_.pad_before = dims_of(before), l_.pad_after = dims_of(after);
    l_.pad_value = from_.has(2) ? from_.integer(2, 0) : l_.output_offset;
  }

  void transpose() {
    l_.input = dims_of(from_.in(0).shape, false), l_.output = dims_of(from_.out().shape, false);
    l_.rank = static_cast<int32_t>(from_.out().shape.size());
    for (int axis = 0; axis < l_.rank; ++axis)
      l_.permutation[axis] = (from_.integer(1, axis) + l_.rank) % l_.rank;
  }

  void softmax() {
    const Shape& shape = from_.out().shape;
    l_.input = dims_of({graph::element_count(shape) / shape.back(), 1, 1, shape.back()});
    if (l_.function != ASSAY_SOFTMAX_S16) return;
    const lite::SoftmaxTables tables = lite::softmax_tables(lite::Oracle::kTflm);
    const Shape samples = {std::ssize(tables.exp)};
    put(ASSAY_WEIGHTS, {kInt16, samples, tables.exp.data()});
    put(ASSAY_MORE_WEIGHTS, {kInt16, samples, tables.one_over_one_plus.data()});
  }

  void svdf() {
    l_.input = dims_of(from_.in(0).shape, false), l_.output = dims_of(from_.out().shape, false);
    l_.filter = dims_of({from_.in(1).shape[0], l_.input.h, from_.in(2).shape[1], 1});
    l_.rank = from_.option("rank");
    put(ASSAY_WEIGHTS, from_.values(1));
    put(ASSAY_MORE_WEIGHTS, from_.values(2));
    if (from_.has(3)) put(ASSAY_BIAS, from_.values(3));
    put(ASSAY_STATE, from_.values(4));
  }

  void lstm() {
    const auto gates = [&](assay_buffer buffer, size_t first) {
      const std::vector<Tensor> parts = {from_.values(first), from_.values(first + 1),
                                         from_.values(first + 2), from_.values(first + 3)};
      put(buffer, stack(views_of(parts)));
    };
    gates(ASSAY_WEIGHTS, lite::kInputWeights);
    gates(ASSAY_MORE_WEIGHTS, lite::kRecurrentWeights);
    gates(ASSAY_BIAS, lite::kGateBias);
    put(ASSAY_STATE, from_.values(lite::kHiddenState));
    put(ASSAY_CELL, from_.values(lite::kCellState));
    l_.time_major = from_.option("time_major");
    const Shape& in = from_.in(0).shape;
    l_.input = dims_of({in[l_.time_major], in[1 - l_.time_major], 1, in[2]});
    const double scale = from_.in(lite::kCellState).quantization.scales.at(0);
    const double clip = from_.op.options.find("cell_clip") != nullptr
                            ? from_.op.options.real("cell_clip") / scale
                            : 0;
    l_.cell_scale_power = static_cast<int32_t>(std::lround(std::log2(scale)));
    l_.cell_clip = static_cast<int32_t>(std::clamp<double>(clip, 0, INT16_MAX));
  }

  void particulars() {
    const int32_t function = l_.function;
    if (function <= ASSAY_FULLY_CONNECTED_S16) return product();
    if (function <= ASSAY_BATCH_MATMUL_S16) return batch_matmul();
    if (function <= ASSAY_MAX_POOL_S16) {
      l_.filter = {1, from_.option("filter_height"), from_.option("filter_width"), 1};
      return;
    }
    if (function <= ASSAY_MUL_S16) return elementwise();
    if (function <= ASSAY_MINIMUM_S8) return second_operand(from_.values(1));
    if (function == ASSAY_PAD_S8) return pad();
    if (function == ASSAY_TRANSPOSE_S8) return transpose();
    if (function == ASSAY_RESHAPE_S8) return;
    if (function == ASSAY_CONCATENATION_S8) {
      const int32_t axis = from_.option("axis");
      l_.axis = 4 + axis - (axis < 0 ? 0 : static_cast<int32_t>(from_.out().shape.size()));
      return second_operand(from_.values(1));
    }
    if (function <= ASSAY_SOFTMAX_S16) return softmax();
    return function <= ASSAY_SVDF_STATE_S16 ? svdf() : lstm();
  }

  const OnlyLayer& from_;
  RunnerCall call_;
  assay_layer& l_;
};

}  // namespace

void expect_cmsis_layer(const Specimen& specimen, bool needs_vectors) {
  const auto* model = std::get_if<lite::Model>(&specimen.model);
  expect_fit(model != nullptr && model->subgraphs[0].operators.size() == 1,
             "CMSIS-NN computes one .tflite layer at a time");
  expect_fit(specimen.has_oracle, "TFLite Micro has no result for it");
  expect_fit(!specimen.first_layer.stated.has_quirk, "the chosen build has a quirk on it");
  const OnlyLayer layer(specimen, 0);
  const int32_t function = function_of(layer);
  if (!needs_vectors) return;
  formats::cmsis::expect_layout_for(layer.op.name);
  expect_fit(function != ASSAY_CONV_S16 || layer.has(2) || !has_int32_sums(layer, 2),
             "the vectors cannot state the type of a missing bias");
}

RunnerCall runner_call(const Specimen& specimen, int64_t step) {
  const OnlyLayer layer(specimen, step);
  return CallWriter(layer).write();
}

formats::cmsis::Sample cmsis_sample(const Specimen& specimen) {
  const OnlyLayer layer(specimen, 0);
  const auto sampled = [](Tensor values, const lite::Tensor& tensor) {
    const std::vector<float>& scales = tensor.quantization.scales;
    return formats::cmsis::SampledTensor{std::move(values), OnlyLayer::zero(tensor),
                                         scales.empty() ? 1 : scales[0]};
  };
  formats::cmsis::Sample sample{layer.op,
                                {},
                                sampled(Tensor(step_of(specimen.outputs[0], 0)), layer.out()),
                                specimen.arithmetic == Arithmetic::kSingleRounding};
  for (size_t i = 0; i < layer.op.inputs.size(); ++i)
    sample.inputs.push_back(layer.has(i) ? std::optional(sampled(layer.values(i), layer.in(i)))
                                         : std::nullopt);
  return sample;
}

}  // namespace assay::cases
