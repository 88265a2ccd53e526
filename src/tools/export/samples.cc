#include "tools/export/samples.h"

#include <algorithm>

#include "base/fail.h"
#include "fusion/product.h"
#include "graph/elements.h"
#include "ops/operator.h"

namespace assay::tools {
namespace {

using formats::cmsis::Sample;
using formats::cmsis::SampledTensor;
using graph::ValueId;
namespace tflite = formats::tflite;

int64_t scalar_of(const SampledTensor& operand) {
  return graph::load_integer(operand.values.dtype(), operand.values.bytes().data(), 0);
}

// The .tflite operator with a TOSA node's window.
tflite::OperatorEntry counterpart_of(const graph::Node& node) {
  constexpr std::pair<Op, std::string_view> kNames[] = {{Op::kConv2d, "CONV_2D"},
                                                        {Op::kDepthwiseConv2d, "DEPTHWISE_CONV_2D"},
                                                        {Op::kTransposeConv2d, "TRANSPOSE_CONV"},
                                                        {Op::kMaxPool2d, "MAX_POOL_2D"},
                                                        {Op::kAvgPool2d, "AVERAGE_POOL_2D"}};
  const auto* row =
      std::ranges::find_if(kNames, [&](const auto& names) { return names.first == node.op; });
  if (row == std::end(kNames)) {
    fail<UnsupportedError>(
        "it is no pool or convolution, whose case includes its RESCALE and CLAMP");
  }
  tflite::OperatorEntry op{std::string(row->second)};
  const auto copy_pair = [&](const graph::Key<attr::List>& from, std::string_view rows,
                             std::string_view columns) {
    if (node.attributes.find(from) == nullptr) return;
    op.options.set(rows, node.attributes.get(from)[0]);
    op.options.set(columns, node.attributes.get(from)[1]);
  };
  copy_pair(attr::kStride, "stride_h", "stride_w");
  copy_pair(attr::kDilation, "dilation_h_factor", "dilation_w_factor");
  copy_pair(attr::kKernel, "filter_height", "filter_width");
  const bool is_transposed = node.op == Op::kTransposeConv2d;
  const Shape& pad = node.attributes.get(is_transposed ? attr::kOutPad : attr::kPad);
  const int64_t sign = is_transposed ? -1 : 1;
  op.stated.padding = {sign * pad[0], sign * pad[2]};
  return op;
}

// A trace has every layer's result, so being an output keeps none from being a part of a case.
graph::Subgraph without_outputs(graph::Subgraph subgraph) {
  subgraph.outputs.clear();
  return subgraph;
}

}  // namespace

SampleTaker::SampleTaker(const Trace& trace)
    : trace_(trace),
      graph_(trace.graph()),
      main_(without_outputs(graph_.main())),
      cover_(graph_, main_) {}

Sample SampleTaker::sample(const graph::Layer& layer) const {
  return trace_.is_tflite() ? of_tflite(layer) : of_tosa(layer);
}

SampledTensor SampleTaker::operand(ValueId id) const {
  const graph::Value& value = graph_.values[id];
  if (!value.is_constant() && !trace_.has(id)) {
    fail<UnsupportedError>("one of its operands is no tensor of the file");
  }
  const DType dtype = value.origin ? value.origin->dtype : value.type.dtype;
  SampledTensor operand{value.is_constant() ? Tensor({dtype, value.type.shape, value.data.data()})
                                            : trace_.arrays(id)[0]};
  if (!value.origin) return operand;
  const Quantization& quantization = value.origin->quantization;
  if (quantization.zero_points.size() == 1) operand.zero_point = quantization.zero_points[0];
  if (quantization.scales.size() == 1) operand.scale = quantization.scales[0];
  return operand;
}

Sample SampleTaker::of_tflite(const graph::Layer& layer) const {
  formats::cmsis::expect_layout_for(layer.op);
  Sample sample{.op = std::any_cast<tflite::OperatorEntry>(layer.details),
                .output = operand(layer.outputs[0]),
                .rounds_once = trace_.options().arithmetic == Arithmetic::kSingleRounding};
  for (const int index : sample.op.inputs) {
    const auto found = std::ranges::find_if(
        layer.inputs, [&](ValueId id) { return graph_.values[id].origin->index == index; });
    sample.inputs.push_back(found == layer.inputs.end() ? std::nullopt
                                                        : std::optional(operand(*found)));
  }
  return sample;
}

Sample SampleTaker::of_tosa(const graph::Layer& layer) const {
  const int producer = cover_.dataflow().producer(layer.outputs[0]);
  if (producer == graph::kNone) fail<UnsupportedError>("its result is a constant");
  const graph::Node& node = graph_.main().nodes[producer];
  tflite::OperatorEntry op = counterpart_of(node);
  if (ops::has_trait(node.op, ops::kConvolution)) return of_convolution(std::move(op), producer);
  return {std::move(op), {operand(node.inputs[0])}, operand(node.outputs[0])};
}

Sample SampleTaker::of_convolution(tflite::OperatorEntry op, int index) const {
  const graph::Node& node = cover_.node(index);
  const fusion::Product product = fusion::match_product(cover_, index);
  // A RESHAPE on the way would change the shape of the result.
  if (!product.rescale || product.rescale->nodes.size() > 1 || product.narrowing) {
    fail<UnsupportedError>("its sums do not go to one RESCALE by constants");
  }
  const fusion::Stage* last = &*product.rescale;
  const auto rescale = ops::constant_rescale(graph_, cover_.node(last->nodes[0]));
  const int bits = rescale->scale32 ? 31 : 15;
  for (const Scale& scale : rescale->scales) {
    op.stated.multipliers.push_back(
        {static_cast<int32_t>(scale.multiplier << (31 - bits)), bits - scale.shift});
  }
  if (const auto& clamp = product.clamp; clamp && clamp->nodes.size() == 1) {
    op.stated.output_range = {static_cast<int64_t>(clamp->bounds.min),
                              static_cast<int64_t>(clamp->bounds.max)};
    last = &*clamp;
  }

  SampledTensor images = operand(node.inputs[0]), weights = operand(node.inputs[1]);
  images.zero_point = scalar_of(operand(node.inputs[3]));
  if (scalar_of(operand(node.inputs[4])) != 0)
    fail<UnsupportedError>("its weights have a zero point");
  if (node.op == Op::kDepthwiseConv2d) {
    const Shape& from = weights.values.shape();
    const Shape shape = {1, from[0], from[1], from[2] * from[3]};
    weights.values = Tensor({weights.values.dtype(), shape, weights.values.bytes().data()});
  }
  Sample sample{std::move(op),
                {images, weights, operand(node.inputs[2])},
                {operand(last->output).values, rescale->output_zp},
                rescale->scale32 && rescale->rounding == Rounding::kSingle};
  if (node.op == Op::kTransposeConv2d)
    sample.inputs = {std::nullopt, weights, images, sample.inputs[2]};
  return sample;
}

}  // namespace assay::tools
