#include "tools/audit/usage.h"

#include <algorithm>
#include <cmath>

#include "base/parse.h"
#include "formats/tflite/scaling.h"
#include "graph/elements.h"
#include "ops/families/rescale.h"

namespace assay::tools {
namespace {

namespace tflite = formats::tflite;

// Calibration leaves far fewer.
constexpr double kTooManySaturated = 0.01;

// The real numbers that a .tflite layer gives by its definition.
std::pair<float, float> meant_range(const graph::Layer& layer) {
  using enum tflite::Activation;
  if (lists("SOFTMAX LOGISTIC RELU_0_TO_1", layer.op)) return {0, 1};
  if (lists("TANH L2_NORMALIZATION UNIDIRECTIONAL_SEQUENCE_LSTM RELU_N1_TO_1", layer.op))
    return {-1, 1};
  if (layer.op == "LOG_SOFTMAX") return {-16, 0};
  if (layer.op == "HARD_SWISH") return {-0.375F, INFINITY};
  if (layer.op == "ELU") return {-1, INFINITY};
  if (layer.op == "RELU6") return bounds_of(kRelu6);
  const formats::Fields& options =
      std::any_cast<const tflite::OperatorEntry&>(layer.details).options;
  constexpr std::string_view kOption = "fused_activation_function";
  return bounds_of(options.find(kOption) == nullptr
                       ? kNone
                       : static_cast<tflite::Activation>(options.integer(kOption)));
}

bool is_narrow(DType dtype) {
  return graph::as_signed(dtype) == DType::kInt8 || graph::as_signed(dtype) == DType::kInt16;
}

}  // namespace

UsageMeter::UsageMeter(const Trace& trace) : trace_(trace) {
  for (const int layer : trace.cutter().layers()) {
    const graph::Value& output = trace.graph().values[trace.graph().layers[layer].outputs[0]];
    if (is_narrow(output.origin->dtype) && !output.is_constant() && output.type.size() > 0 &&
        (!trace.is_tflite() || output.origin->quantization.scales.size() == 1)) {
      gauges_.push_back(gauge_of(layer));
    }
  }
}

UsageMeter::Gauge UsageMeter::gauge_of(int layer) const {
  const graph::Graph& graph = trace_.graph();
  const graph::Layer& source = graph.layers[layer];
  Gauge gauge{layer, source.outputs[0]};
  const TensorInfo& output = *graph.values[gauge.value].origin;
  const int64_t lowest = graph::lowest_integer(output.dtype),
                highest = graph::highest_integer(output.dtype);

  gauge.rescales = trace_.is_tflite()
                       ? !lists(
                             "RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE PAD PADV2 MIRROR_PAD SLICE "
                             "STRIDED_SLICE SPLIT SPLIT_V PACK UNPACK "
                             "CONCATENATION GATHER GATHER_ND TILE BROADCAST_TO REVERSE_V2 "
                             "SPACE_TO_DEPTH DEPTH_TO_SPACE SPACE_TO_BATCH_ND "
                             "BATCH_TO_SPACE_ND MAX_POOL_2D AVERAGE_POOL_2D RESIZE_BILINEAR "
                             "RESIZE_NEAREST_NEIGHBOR MAXIMUM MINIMUM "
                             "REDUCE_MAX REDUCE_MIN SELECT SELECT_V2 READ_VARIABLE",
                             source.op)
                       : source.op == "RESCALE";
  const auto earlier = std::ranges::find_if(
      gauges_.rbegin(), gauges_.rend(),
      [&](const Gauge& each) { return std::ranges::count(source.inputs, each.value) > 0; });
  // A QUANTIZE from uint8 to int8 keeps the range.
  if (source.op == "QUANTIZE" &&
      graph.values[source.inputs[0]].origin->quantization.scales == output.quantization.scales)
    gauge.rescales = false;
  if (!gauge.rescales) {
    gauge.cuts_lowest = earlier != gauges_.rend() && earlier->cuts_lowest;
    gauge.cuts_highest = earlier != gauges_.rend() && earlier->cuts_highest;
  } else if (trace_.is_tflite()) {
    // An end that stands for 0 is that of a RELU, whether or not the converter has kept the RELU.
    const int64_t zero = output.quantization.zero_points[0];
    const double scale = output.quantization.scales[0];
    const auto [least, most] = meant_range(source);
    gauge.cuts_lowest =
        zero != lowest && (static_cast<double>(lowest - zero) - 1.5) * scale > least;
    gauge.cuts_highest =
        zero != highest && (static_cast<double>(highest - zero) + 1.5) * scale < most;
  } else if (const graph::Value& zero = graph.values[source.inputs.back()];
             source.inputs.size() > 1 && zero.is_constant()) {
    gauge.cuts_lowest = graph::load_integer(zero.type.dtype, zero.data.data(), 0) != lowest;
  }
  return gauge;
}

void UsageMeter::add() {
  for (Gauge& gauge : gauges_) {
    const Tensor& values = trace_.arrays(gauge.value)[0];
    const DType dtype = values.dtype();
    const int64_t lowest = graph::lowest_integer(dtype), highest = graph::highest_integer(dtype);
    const std::byte* data = values.bytes().data();
    for (int64_t i = 0, count = values.size(); i < count; ++i) {
      const int64_t value = graph::load_integer(dtype, data, i);
      gauge.extent.include(value, value);
      if ((value == lowest && gauge.cuts_lowest) || (value == highest && gauge.cuts_highest))
        ++gauge.saturated;
    }
    gauge.count += values.size();
  }
}

void UsageMeter::report(AuditResult& result) const {
  std::vector<std::pair<double, int>> saturating;
  for (const Gauge& gauge : gauges_) {
    const ops::Interval used = gauge.extent.interval();
    const Usage usage{static_cast<double>(gauge.saturated) / static_cast<double>(gauge.count),
                      std::ldexp(static_cast<double>(used.highest - used.lowest + 1),
                                 -bits_of(trace_.graph().values[gauge.value].type.dtype))};
    result.layers[gauge.layer].usage = usage;
    if (gauge.rescales && usage.saturated > kTooManySaturated)
      saturating.emplace_back(-usage.saturated, gauge.layer);
  }
  std::ranges::sort(saturating);
  for (const auto& [share, layer] : saturating) {
    result.findings.push_back(
        {AuditFinding::kSaturation, layer,
         fmt::format("{:.1f}% of its outputs lie at an end of their range. Calibrate on data like "
                     "this, or give the output a larger scale",
                     -100 * share)});
  }
}

}  // namespace assay::tools
