// A traced run, with the lookups that matching it with another needs.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "tools/trace.h"

namespace assay::tools {

/// The same for arrays of the same elements, whatever their shapes, and signed or not.
using Digest = size_t;
Digest digest_of(const Arrays& arrays);

/// Whether they have as many elements, of types that differ in no more than being signed.
bool are_comparable(const Arrays& first, const Arrays& second);

/// Comparable `arrays`, with the types and shapes of `model`.
Arrays in_form_of(const Arrays& model, const Arrays& arrays);

/// Layers are positions in Graph::layers, and only those of LayerCutter::layers count.
class TracedGraph {
 public:
  explicit TracedGraph(const Trace& trace);

  const Trace& trace() const { return trace_; }
  const graph::Layer& layer(int position) const { return trace_.graph().layers[position]; }
  const Arrays& arrays(graph::ValueId id) const { return trace_.arrays(id); }

  /// kNone for an input or a constant.
  int producer(graph::ValueId id) const { return producers_[id]; }
  const std::vector<int>& readers(graph::ValueId id) const { return readers_[id]; }
  /// A layer's place in the order of running.
  int turn(int layer) const { return turns_[layer]; }
  /// Those of a layer that depend on the model's inputs or state.
  std::vector<graph::ValueId> varying_inputs(int layer) const;
  /// Whether an output or the state depends on it.
  bool is_live(graph::ValueId id) const { return is_live_[id]; }

  /// For the inputs and the layers' outputs.
  Digest digest(graph::ValueId id) const { return digests_.at(id); }
  /// In the order of running.
  const std::vector<graph::ValueId>& holding(Digest digest) const;

 private:
  const Trace& trace_;
  std::vector<int> producers_;
  std::vector<std::vector<int>> readers_;
  std::vector<int> turns_;
  std::vector<bool> varies_;
  std::vector<bool> is_live_;
  std::unordered_map<graph::ValueId, Digest> digests_;
  std::unordered_map<Digest, std::vector<graph::ValueId>> holders_;
};

}  // namespace assay::tools
