#include "tools/audit/noise.h"

#include <algorithm>
#include <cmath>

#include "api/model_state.h"
#include "api/ports.h"
#include "base/fail.h"
#include "base/parse.h"
#include "cases/inputs.h"
#include "graph/fit.h"

namespace assay::tools {
namespace {

using graph::ValueId;

// An error of a tenth of the signal. Rounding well-scaled values to 8 bits gives 30 to 45.
constexpr double kLeastDecibels = 20;

std::vector<Tensor> fitted(const std::vector<Tensor>& reals, const graph::Graph& graph) {
  std::vector<Tensor> inputs;
  for (size_t i = 0; i < reals.size(); ++i) {
    const graph::TensorType& type = graph.values[graph.main().inputs[i]].type;
    const Tensor converted = graph::convert(reals[i], type.dtype);
    inputs.emplace_back(TensorView{type.dtype, type.shape, converted.bytes().data()});
  }
  return inputs;
}

std::unique_ptr<Trace> trace_original(const Trace& quantized, const ModelFile& file,
                                      const std::vector<Tensor>& reals) {
  Options options = quantized.options();
  options.arithmetic = Arithmetic::kLitert;
  Subject subject{file, api::model_of(file.path, file.bytes, options), {{}}};
  in_context(file.path, [&] {
    const std::span<const TensorInfo> ports = subject.model.inputs();
    if (ports.size() != reals.size())
      fail<InputError>("it has {} inputs, but the quantized model has {}", ports.size(),
                       reals.size());
    if (std::ranges::none_of(ports, [](const TensorInfo& port) { return is_float(port.dtype); }))
      fail<InputError>("it has no float input, so it cannot be the float original");
    for (size_t i = 0; i < ports.size(); ++i) {
      const Tensor converted = graph::convert(reals[i], ports[i].dtype);
      const Shape shape = graph::fit_shape(
          quantized.arrays(quantized.graph().main().inputs[i])[0].shape(), ports[i]);
      subject.runs[0].emplace_back(TensorView{ports[i].dtype, shape, converted.bytes().data()});
    }
  });
  auto trace = std::make_unique<Trace>(subject, options);
  if (!quantized.is_tflite() || !trace->is_tflite())
    fail<InputError>(
        "comparing with a float model needs two .tflite files: TOSA tensors have no scales");
  return trace;
}

bool is_near_one(double ratio) { return std::abs(ratio - 1) < 0.05; }

// A bias is stored in the scale of the layer's products. If the weights are right and that does not
// hold, the input's scale has changed. This is the layer that makes that input.
std::optional<int> layer_that_spoils_bias(const graph::Graph& graph, const Pair& pair) {
  const graph::Layer& layer = graph.layers[pair.quantized];
  if (!lists("CONV_2D DEPTHWISE_CONV_2D TRANSPOSE_CONV FULLY_CONNECTED", layer.op)) return {};
  const size_t first = layer.op == "TRANSPOSE_CONV" ? 2 : 0, bias = std::max<size_t>(first, 1) + 1;
  if (layer.inputs.size() <= bias || !is_near_one(pair.weight_gain)) return {};
  const auto scale_of = [&](size_t input) {
    const std::vector<float>& scales =
        graph.values[layer.inputs[input]].origin->quantization.scales;
    return scales.empty() ? 0.0 : std::ranges::max(scales);
  };
  if (scale_of(bias) == 0 || is_near_one(scale_of(first) * scale_of(1) / scale_of(bias))) return {};
  for (int maker = 0; maker < pair.quantized; ++maker) {
    if (std::ranges::count(graph.layers[maker].outputs, layer.inputs[first]) > 0) return maker;
  }
  return {};
}

int64_t top_class(const Trace& trace) {
  const Tensor scores = reals_of(trace, trace.graph().main().outputs[0]);
  const std::span<const float> values = scores.values<float>();
  return std::ranges::max_element(values) - values.begin();
}

}  // namespace

void NoiseMeter::Powers::add(const Tensor& exact, const Tensor& approximate) {
  const std::span<const float> x = exact.values<float>(), y = approximate.values<float>();
  for (size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(x[i]) || !std::isfinite(y[i])) continue;
    const double error = double{y[i]} - x[i];
    signal += double{x[i]} * x[i];
    noise += error * error;
  }
}

double NoiseMeter::Powers::decibels() const {
  constexpr double kFloor = -200;  // For noise without any signal.
  return noise == 0 ? INFINITY : std::max(10 * std::log10(signal / noise), kFloor);
}

NoiseMeter::NoiseMeter(const Trace& quantized, const ModelFile& original,
                       const std::vector<Tensor>& reals)
    : quantized_(quantized),
      real_(trace_original(quantized, original, reals)),
      pairing_(pair_layers(quantized, *real_)) {
  for (const Pair& pair : pairing_.pairs) {
    Probe& probe = probes_.emplace_back(Probe{pair});
    for (const int layer : pair.real) {
      passes::LayerCut cut = real_->cutter().cut(layer);
      probe.parts.push_back(
          {cut.inputs,
           api::model_of(original.path, std::move(cut.graph), real_->options()).session()});
    }
  }
}

Tensor NoiseMeter::run_alone(Probe& probe) const {
  std::optional<Tensor> result;
  for (Part& part : probe.parts) {
    std::vector<Tensor> inputs;
    for (const ValueId id : part.inputs) {
      const Tensor& own = real_->arrays(id)[0];
      const auto ours = probe.pair.inputs.find(id);
      if (result) {
        inputs.push_back(*result);
      } else if (ours == probe.pair.inputs.end() || own.dtype() != DType::kFloat32) {
        inputs.push_back(own);
      } else {
        const Tensor reals = reals_of(quantized_, ours->second);
        inputs.emplace_back(TensorView{own.dtype(), own.shape(), reals.bytes().data()});
      }
    }
    result = std::move(part.session.run(cases::views_of(inputs))[0]);
  }
  return graph::convert(result.value(), DType::kFloat32);
}

void NoiseMeter::add(const std::vector<Tensor>& reals) {
  real_->run_anew(fitted(reals, real_->graph()));
  for (Probe& probe : probes_) {
    const Tensor ours =
        reals_of(quantized_, quantized_.graph().layers[probe.pair.quantized].outputs[0]);
    probe.accumulated.add(
        reals_of(*real_, real_->graph().layers[probe.pair.real.back()].outputs[0]), ours);
    probe.own.add(run_alone(probe), ours);
  }
  ++samples_;
  const bool has_outputs =
      !quantized_.graph().main().outputs.empty() && !real_->graph().main().outputs.empty();
  if (has_outputs && top_class(quantized_) == top_class(*real_)) ++agreeing_;
}

void NoiseMeter::report(AuditResult& result) const {
  result.agreement = static_cast<double>(agreeing_) / static_cast<double>(samples_);
  for (const int layer : pairing_.unmatched) result.unmatched.push_back(result.layers[layer].layer);
  for (const int layer : pairing_.unmatched_real)
    result.unmatched_float.push_back({api::info_of(real_->graph().layers[layer])});
  std::vector<const Probe*> ranking;
  ranking.reserve(probes_.size());
  for (const Probe& probe : probes_) {
    result.layers[probe.pair.quantized].noise = {real_->graph().layers[probe.pair.real[0]].index,
                                                 probe.own.decibels(),
                                                 probe.accumulated.decibels()};
    ranking.push_back(&probe);
  }
  std::ranges::stable_sort(ranking, {}, [](const Probe* probe) { return probe->own.decibels(); });
  const auto rank = [&](int layer, std::string message) {
    if (std::ranges::count(result.worst, layer) > 0) return;
    result.worst.push_back(layer);
    if (!message.empty())
      result.findings.push_back({AuditFinding::kInaccurate, layer, std::move(message)});
  };
  for (const Probe* probe : ranking) {
    const int layer = probe->pair.quantized;
    const double own = probe->own.decibels();
    if (own >= kLeastDecibels) {
      rank(layer, "");
      continue;
    }
    if (const std::optional<int> cause = layer_that_spoils_bias(quantized_.graph(), probe->pair)) {
      rank(*cause, fmt::format("Its output's scale is not the one that the bias of layer {} was "
                               "made for, which leaves that layer {:.1f} dB",
                               result.layers[layer].layer.index, own));
    }
    rank(layer, fmt::format("Its own signal-to-noise ratio is only {:.1f} dB. Check its scales, or "
                            "give it more bits",
                            own));
  }
}

}  // namespace assay::tools
