#include "tools/diff/traced_graph.h"

#include <algorithm>

#include "graph/elements.h"

namespace assay::tools {

using graph::ValueId;

Digest digest_of(const Arrays& arrays) {
  Digest digest = 0;
  for (const Tensor& array : arrays) {
    const std::string_view bytes(reinterpret_cast<const char*>(array.bytes().data()),
                                 array.bytes().size());
    digest = 31 * digest + std::hash<std::string_view>()(bytes) +
             static_cast<Digest>(graph::as_signed(array.dtype()));
  }
  return digest;
}

bool are_comparable(const Arrays& first, const Arrays& second) {
  return std::ranges::equal(first, second, [](const Tensor& a, const Tensor& b) {
    return a.size() == b.size() && graph::as_signed(a.dtype()) == graph::as_signed(b.dtype());
  });
}

Arrays in_form_of(const Arrays& model, const Arrays& arrays) {
  Arrays result;
  for (size_t i = 0; i < model.size(); ++i)
    result.emplace_back(TensorView{model[i].dtype(), model[i].shape(), arrays[i].bytes().data()});
  return result;
}

TracedGraph::TracedGraph(const Trace& trace)
    : trace_(trace),
      producers_(trace.graph().values.size(), graph::kNone),
      readers_(producers_.size()),
      turns_(trace.graph().layers.size()),
      varies_(producers_.size()),
      is_live_(producers_.size()) {
  const graph::Graph& graph = trace.graph();
  const auto note = [&](ValueId id) {
    const auto [entry, is_new] = digests_.emplace(id, digest_of(trace.arrays(id)));
    if (is_new) holders_[entry->second].push_back(id);
  };
  for (const ValueId id : graph.main().inputs) note(id), varies_[id] = true;
  const std::span<const int> order = trace.cutter().layers();
  for (int turn = 0; turn < std::ssize(order); ++turn) {
    const int position = order[turn];
    turns_[position] = turn;
    for (const ValueId id : layer(position).inputs) readers_[id].push_back(position);
    const bool varies =
        !varying_inputs(position).empty() || !trace.cutter().state_of(position).empty();
    for (const ValueId id : layer(position).outputs) {
      note(id);
      producers_[id] = position;
      varies_[id] = varies;
    }
  }
  for (const ValueId id : graph.main().outputs) note(id), is_live_[id] = true;
  for (const graph::Layer& writer : graph.layers) {
    if (!writer.outputs.empty()) continue;
    for (const ValueId id : writer.inputs) is_live_[id] = true;
  }
  for (auto position = order.rbegin(); position != order.rend(); ++position) {
    if (std::ranges::none_of(layer(*position).outputs, [&](ValueId id) { return is_live(id); }))
      continue;
    for (const ValueId id : layer(*position).inputs) is_live_[id] = true;
  }
}

std::vector<ValueId> TracedGraph::varying_inputs(int layer) const {
  std::vector<ValueId> inputs = this->layer(layer).inputs;
  std::erase_if(inputs, [&](ValueId id) { return !varies_[id]; });
  return inputs;
}

const std::vector<ValueId>& TracedGraph::holding(Digest digest) const {
  static const std::vector<ValueId> none;
  const auto found = holders_.find(digest);
  return found == holders_.end() ? none : found->second;
}

}  // namespace assay::tools
