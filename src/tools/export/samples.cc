#include "tools/export/samples.h"

#include <algorithm>

#include "base/fail.h"
#include "formats/tflite/lower.h"
#include "formats/tflite/parse.h"
#include "graph/elements.h"
#include "ops/families/rescale.h"

namespace assay::tools {
namespace {

using formats::cmsis::Operand;
using formats::cmsis::Sample;
using graph::ValueId;
namespace tflite = formats::tflite;

int64_t scalar_of(const Operand& operand) {
  return graph::load_integer(operand.values.dtype(), operand.values.bytes().data(), 0);
}

// The .tflite operator with a TOSA node's window.
tflite::Operator counterpart_of(const graph::Node& node) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"CONV2D", "CONV_2D"},
      {"DEPTHWISE_CONV2D", "DEPTHWISE_CONV_2D"},
      {"TRANSPOSE_CONV2D", "TRANSPOSE_CONV"},
      {"MAX_POOL2D", "MAX_POOL_2D"},
      {"AVG_POOL2D", "AVERAGE_POOL_2D"}};
  const auto* row =
      std::ranges::find_if(kNames, [&](const auto& names) { return names.first == node.op; });
  if (row == std::end(kNames)) {
    fail<UnsupportedError>(
        "it is no pool or convolution, whose case includes its RESCALE and CLAMP");
  }
  tflite::Operator op{std::string(row->second)};
  const auto copy_pair = [&](std::string_view from, std::string_view rows,
                             std::string_view columns) {
    if (node.attributes.find(from) == nullptr) return;
    op.options.set(rows, node.attributes.integers(from)[0]);
    op.options.set(columns, node.attributes.integers(from)[1]);
  };
  copy_pair("stride", "stride_h", "stride_w");
  copy_pair("dilation", "dilation_h_factor", "dilation_w_factor");
  copy_pair("kernel", "filter_height", "filter_width");
  const bool is_transposed = node.op == "TRANSPOSE_CONV2D";
  const Shape& pad = node.attributes.integers(is_transposed ? "out_pad" : "pad");
  const int64_t sign = is_transposed ? -1 : 1;
  op.stated.padding = {sign * pad[0], sign * pad[2]};
  return op;
}

}  // namespace

Sampler::Sampler(const Subject& subject, const Trace& trace)
    : trace_(trace), graph_(trace.graph()), dataflow_(graph_.main()) {
  if (!trace.is_tflite()) return;
  operators_ = tflite::with_stated_parameters(tflite::parse(subject.file.bytes), trace.options(),
                                              subject.input_shapes());
}

Sample Sampler::sample(const graph::Layer& layer) const {
  return trace_.is_tflite() ? of_tflite(layer) : of_tosa(layer);
}

Operand Sampler::operand(ValueId id) const {
  const graph::Value& value = graph_.values[id];
  if (!value.is_constant() && !trace_.has(id)) {
    fail<UnsupportedError>("one of its operands is no tensor of the file");
  }
  const DType dtype = value.origin ? value.origin->dtype : value.type.dtype;
  Operand operand{value.is_constant() ? Tensor({dtype, value.type.shape, value.data.data()})
                                      : trace_.arrays(id)[0]};
  if (!value.origin) return operand;
  const Quantization& quantization = value.origin->quantization;
  if (quantization.zero_points.size() == 1) operand.zero_point = quantization.zero_points[0];
  if (quantization.scales.size() == 1) operand.scale = quantization.scales[0];
  return operand;
}

Sample Sampler::of_tflite(const graph::Layer& layer) const {
  formats::cmsis::expect_layout_for(layer.op);
  Sample sample{.op = operators_.at(layer.index),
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

const graph::Node* Sampler::follower(const graph::Node& node, std::string_view op) const {
  const std::span<const int> readers = dataflow_.readers(node.outputs[0]);
  if (readers.size() != 1 || graph_.main().nodes[readers[0]].op != op) return nullptr;
  return &graph_.main().nodes[readers[0]];
}

Sample Sampler::of_tosa(const graph::Layer& layer) const {
  const int producer = dataflow_.producer(layer.outputs[0]);
  if (producer == graph::kNone) fail<UnsupportedError>("its result is a constant");
  const graph::Node& node = graph_.main().nodes[producer];
  tflite::Operator op = counterpart_of(node);
  if (!node.op.ends_with("POOL2D")) return of_convolution(std::move(op), node);
  return {std::move(op), {operand(node.inputs[0])}, operand(node.outputs[0])};
}

Sample Sampler::of_convolution(tflite::Operator op, const graph::Node& node) const {
  const graph::Node* last = follower(node, "RESCALE");
  const std::optional<ops::RescaleSpec> rescale =
      last != nullptr ? ops::constant_rescale(graph_, *last) : std::nullopt;
  if (!rescale) fail<UnsupportedError>("its sums do not go to one RESCALE by constants");
  const int bits = rescale->scale32 ? 31 : 15;
  for (const Scale& scale : rescale->scales) {
    op.stated.multipliers.push_back(
        {static_cast<int32_t>(scale.multiplier << (31 - bits)), bits - scale.shift});
  }
  if (const graph::Node* clamp = follower(*last, "CLAMP")) {
    op.stated.output_range = {clamp->attributes.integer("min_val"),
                              clamp->attributes.integer("max_val")};
    last = clamp;
  }

  Operand images = operand(node.inputs[0]), weights = operand(node.inputs[1]);
  images.zero_point = scalar_of(operand(node.inputs[3]));
  if (scalar_of(operand(node.inputs[4])) != 0)
    fail<UnsupportedError>("its weights have a zero point");
  if (node.op == "DEPTHWISE_CONV2D") {
    const Shape& from = weights.values.shape();
    const Shape shape = {1, from[0], from[1], from[2] * from[3]};
    weights.values = Tensor({weights.values.dtype(), shape, weights.values.bytes().data()});
  }
  Sample sample{std::move(op),
                {images, weights, operand(node.inputs[2])},
                {operand(last->outputs[0]).values, rescale->output_zp},
                rescale->scale32 && rescale->rounding == Rounding::kSingle};
  if (node.op == "TRANSPOSE_CONV2D")
    sample.inputs = {std::nullopt, weights, images, sample.inputs[2]};
  return sample;
}

}  // namespace assay::tools
