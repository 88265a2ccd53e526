// Which layer of a float model each layer of its quantized form came from. Converters rename
// tensors, and add and reorder layers, so only the structure and the weights count.
#pragma once

#include <map>
#include <vector>

#include "tools/trace.h"

namespace assay::tools {

struct Pair {
  /// Positions in Graph::layers.
  int quantized;
  /// One float layer, and then its activation if only the quantized layer has that fused.
  std::vector<int> real;
  /// For the first float layer's inputs, the quantized layer's that stand for them.
  std::map<graph::ValueId, graph::ValueId> inputs;
  /// The size of the quantized layer's weights over that of the float one's.
  double weight_gain = 1;
};

struct Pairing {
  std::vector<Pair> pairs;
  /// Without those that only convert, or compute constants.
  std::vector<int> unmatched;
  std::vector<int> unmatched_real;
};

Pairing pair_layers(const Trace& quantized, const Trace& real);

/// What an array of a trace stands for, as float32.
Tensor reals_of(const Trace& trace, graph::ValueId id);

}  // namespace assay::tools
