#include "tools/audit/pairing.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "assay/quantize.h"
#include "base/parse.h"
#include "graph/fit.h"

namespace assay::tools {
namespace {

using graph::Layer;
using graph::ValueId;

// A model as its layers that compute, and the tensors between them.
class Outline {
 public:
  explicit Outline(const Trace& trace) : trace(trace) {
    for (const ValueId id : trace.graph().main().inputs) sources_[id] = id;
    for (const int position : trace.cutter().layers()) {
      const Layer& layer = at(position);
      const std::vector<ValueId> inputs = varying_inputs(position);
      if (inputs.empty() && layer.op != "READ_VARIABLE") continue;
      const bool converts = lists("QUANTIZE DEQUANTIZE", layer.op);
      for (const ValueId id : layer.outputs) sources_[id] = converts ? source_of(inputs[0]) : id;
      if (converts) continue;
      layers.push_back(position);
      for (const ValueId id : inputs) readers_.emplace(source_of(id), position);
    }
  }

  const Layer& at(int layer) const { return trace.graph().layers[layer]; }
  int64_t output_size(int layer) const {
    return trace.graph().values[at(layer).outputs[0]].type.size();
  }

  std::vector<ValueId> varying_inputs(int layer) const {
    std::vector<ValueId> inputs = at(layer).inputs;
    std::erase_if(inputs, [&](ValueId id) { return !sources_.contains(id); });
    return inputs;
  }

  /// The same tensor before any conversions.
  ValueId source_of(ValueId id) const { return sources_.at(id); }

  /// The only layer that reads a layer's result, if that is a RELU of some kind.
  std::optional<int> activation_after(int layer) const {
    const ValueId output = at(layer).outputs[0];
    if (readers_.count(output) != 1) return std::nullopt;
    const int reader = readers_.find(output)->second;
    return at(reader).op.starts_with("RELU") ? std::optional(reader) : std::nullopt;
  }

  /// Its largest constant that holds real numbers.
  std::optional<ValueId> weights_of(int layer) const {
    std::optional<ValueId> largest;
    const std::vector<graph::Value>& values = trace.graph().values;
    for (const ValueId id : at(layer).inputs) {
      const graph::Value& value = values[id];
      const bool is_real = is_float(value.type.dtype) ||
                           (value.origin && !value.origin->quantization.scales.empty());
      if (!sources_.contains(id) && is_real && (value.is_constant() || trace.has(id)) &&
          (!largest || value.type.size() > values[*largest].type.size())) {
        largest = id;
      }
    }
    return largest;
  }

  const Trace& trace;
  std::vector<int> layers;

 private:
  std::map<ValueId, ValueId> sources_;
  std::multimap<ValueId, int> readers_;
};

double dot(const Tensor& a, const Tensor& b) {
  const std::span<const float> x = a.values<float>(), y = b.values<float>();
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus(),
                            std::multiplies<double>());
}

// The cosine, which a wrong scale does not change.
double likeness(const Tensor& a, const Tensor& b) {
  const double cosine = dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
  return std::isfinite(cosine) ? cosine : 0;
}

class Matcher {
 public:
  Matcher(const Trace& quantized, const Trace& real)
      : ours_(quantized), theirs_(real), free_(theirs_.layers) {
    const std::vector<ValueId>& inputs = quantized.graph().main().inputs;
    for (size_t i = 0; i < inputs.size(); ++i)
      counterparts_[inputs[i]] = real.graph().main().inputs[i];
  }

  Pairing run() {
    Pairing pairing;
    for (const int layer : ours_.layers) {
      if (const std::optional<int> match = best_match(layer)) {
        pairing.pairs.push_back(join(layer, *match));
      } else {
        pairing.unmatched.push_back(layer);
      }
    }
    pairing.unmatched_real = free_;
    return pairing;
  }

 private:
  bool corresponds(ValueId ours, ValueId theirs) const {
    const auto found = counterparts_.find(ours_.source_of(ours));
    return found != counterparts_.end() && found->second == theirs_.source_of(theirs);
  }

  bool has_same_inputs(int layer, int candidate) const {
    const std::vector<ValueId> theirs = theirs_.varying_inputs(candidate);
    return std::ranges::all_of(ours_.varying_inputs(layer), [&](ValueId id) {
      return std::ranges::any_of(theirs, [&](ValueId other) { return corresponds(id, other); });
    });
  }

  // Of their weights, or else of their results on the first sample. Nothing if the sizes differ.
  std::optional<double> likeness_of(int layer, int candidate) const {
    const std::optional<ValueId> ours = ours_.weights_of(layer),
                                 theirs = theirs_.weights_of(candidate);
    if (ours.has_value() != theirs.has_value()) return std::nullopt;
    const Tensor a = reals_of(ours_.trace, ours.value_or(ours_.at(layer).outputs[0]));
    const Tensor b = reals_of(theirs_.trace, theirs.value_or(theirs_.at(candidate).outputs[0]));
    return a.size() == b.size() ? std::optional(likeness(a, b)) : std::nullopt;
  }

  // After a layer without a match, likeness picks up the thread again.
  std::optional<int> best_match(int layer) const {
    constexpr double kLeastLikeness = 0.8;
    for (const bool is_connected : {true, false}) {
      std::optional<int> best;
      double most = is_connected ? -2 : kLeastLikeness;
      for (const int candidate : free_) {
        if (theirs_.at(candidate).op != ours_.at(layer).op ||
            theirs_.output_size(candidate) != ours_.output_size(layer) ||
            theirs_.varying_inputs(candidate).size() != ours_.varying_inputs(layer).size() ||
            has_same_inputs(layer, candidate) != is_connected) {
          continue;
        }
        const std::optional<double> alike = likeness_of(layer, candidate);
        if (!alike || *alike <= most) continue;
        most = *alike;
        best = candidate;
      }
      if (best) return best;
    }
    return std::nullopt;
  }

  Pair join(int layer, int match) {
    Pair pair{layer, {match}};
    const std::vector<ValueId> ours = ours_.varying_inputs(layer),
                               theirs = theirs_.varying_inputs(match);
    for (size_t i = 0; i < theirs.size(); ++i) {
      const auto found =
          std::ranges::find_if(ours, [&](ValueId id) { return corresponds(id, theirs[i]); });
      const ValueId input = found == ours.end() ? ours[i] : *found;
      if (ours_.trace.graph().values[input].type.size() ==
          theirs_.trace.graph().values[theirs[i]].type.size())
        pair.inputs[theirs[i]] = input;
    }
    const std::optional<ValueId> weights = ours_.weights_of(layer),
                                 real_weights = theirs_.weights_of(match);
    if (weights && real_weights) {
      const Tensor a = reals_of(ours_.trace, *weights), b = reals_of(theirs_.trace, *real_weights);
      pair.weight_gain = std::sqrt(dot(a, a) / dot(b, b));
    }
    if (const auto activation = theirs_.activation_after(match);
        activation && !ours_.activation_after(layer))
      pair.real.push_back(*activation);
    for (const int taken : pair.real) std::erase(free_, taken);
    const std::vector<ValueId>& outputs = theirs_.at(pair.real.back()).outputs;
    for (size_t i = 0; i < std::min(outputs.size(), ours_.at(layer).outputs.size()); ++i)
      counterparts_[ours_.at(layer).outputs[i]] = outputs[i];
    return pair;
  }

  Outline ours_;
  Outline theirs_;
  std::vector<int> free_;
  std::map<ValueId, ValueId> counterparts_;
};

}  // namespace

Pairing pair_layers(const Trace& quantized, const Trace& real) {
  return Matcher(quantized, real).run();
}

Tensor reals_of(const Trace& trace, ValueId id) {
  const graph::Value& value = trace.graph().values[id];
  TensorInfo info = *value.origin;
  info.shape = value.type.shape;
  if (info.quantization.scales.empty()) info.quantization = {{1}, {0}};
  if (info.dtype == DType::kInt4) info.dtype = DType::kInt8;
  const void* data = trace.has(id) ? trace.arrays(id)[0].bytes().data() : value.data.data();
  return dequantize({info.dtype, info.shape, data}, info);
}

}  // namespace assay::tools
