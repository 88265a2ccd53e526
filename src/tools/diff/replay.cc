#include "tools/diff/replay.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "api/ports.h"
#include "tools/diff/whereabouts.h"

namespace assay::tools {
namespace {

using graph::ValueId;

class Replay {
 public:
  Replay(const Trace& ours, const Dumps& dumps, const Comparer& comparer, bool has_history)
      : ours_(ours), dumps_(dumps), comparer_(comparer), has_history_(has_history) {}

  std::vector<LayerFinding> run() {
    for (const ValueId id : ours_.graph().main().inputs) judge(graph::kNone, id, ours_.arrays(id));
    for (const int layer : ours_.cutter().layers()) follow(layer);
    return std::move(findings_);
  }

 private:
  const graph::Layer& layer_at(int layer) const { return ours_.graph().layers[layer]; }

  const Arrays& theirs(ValueId id) const {
    const auto found = departures_.find(id);
    return found == departures_.end() ? ours_.arrays(id) : found->second;
  }

  void follow(int layer) {
    const std::vector<ValueId>& outputs = layer_at(layer).outputs;
    std::vector<Arrays> expected;
    const auto departs = [&](ValueId id) { return departures_.contains(id); };
    if (std::ranges::any_of(layer_at(layer).inputs, departs)) {
      try {
        expected = run_part(ours_.cutter().cut(layer), ours_.options(),
                            [&](ValueId id) -> const Arrays& { return theirs(id); });
      } catch (const Error& error) {
        failures_[layer] = error.what();
      }
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      judge(layer, outputs[i], expected.empty() ? ours_.arrays(outputs[i]) : expected[i]);
    }
  }

  // `arrays` is what the value should be, given their inputs.
  void judge(int layer, ValueId id, Arrays arrays) {
    const std::vector<TensorInfo> ports = ours_.ports(id);
    for (size_t i = 0; i < ports.size(); ++i) {
      const Dump* dump = dumps_.find(ports[i]);
      const bool may_be_gap = layer != graph::kNone && !ours_.graph().values[id].is_constant();
      if (dump == nullptr) {
        if (may_be_gap) gaps_[id] = layer;
        continue;
      }
      const Tensor &array = ours_.arrays(id)[i], theirs = dump->completed_by(arrays[i]);
      LayerFinding finding{.tensor = ports[i],
                           .path = dump->path,
                           .total = comparer_.difference(array, dump->completed_by(array))};
      if (dump->is_short()) finding.short_size = dump->count;
      if (layer != graph::kNone) finding.layer = api::info_of(layer_at(layer));
      if (finding.total.count > 0) {
        finding.own = comparer_.difference(arrays[i], theirs);
        if (finding.own.count > 0 && !dump->is_short())
          finding.where = whereabouts(comparer_.mask(arrays[i], theirs), theirs.shape());
        finding.blame = finding.own.count == 0 ? Blame::kInherited : Blame::kWrong;
      }
      if (finding.blame == Blame::kWrong && layer != graph::kNone) qualify(layer, finding);
      findings_.push_back(std::move(finding));
      if (dump->is_short() && may_be_gap) gaps_[id] = layer;
      arrays[i] = theirs;
    }
    if (arrays != ours_.arrays(id)) departures_[id] = std::move(arrays);
  }

  // The layers without a dump from which a layer's inputs come, back to those with one.
  std::set<int> gaps_before(int layer) const {
    std::set<int> layers;
    for (std::vector<int> open = {layer}; !open.empty();) {
      const int reader = open.back();
      open.pop_back();
      for (const ValueId id : layer_at(reader).inputs) {
        const auto gap = gaps_.find(id);
        if (gap != gaps_.end() && layers.insert(gap->second).second) open.push_back(gap->second);
      }
    }
    return layers;
  }

  // Why a layer that gives something else than expected may still be right; or "".
  std::string excuse(int layer) const {
    if (const auto failure = failures_.find(layer); failure != failures_.end()) {
      return "it has no result on their inputs: " + failure->second;
    }
    const bool reads_state = !ours_.cutter().state_of(layer).empty();
    if (reads_state && (has_history_ || layer_at(layer).inputs.empty())) {
      return "their state may differ from ours";
    }
    return "";
  }

  void qualify(int layer, LayerFinding& finding) const {
    finding.note = excuse(layer);
    for (const int gap : gaps_before(layer)) {
      finding.undumped.push_back(layer_at(gap).index);
      if (finding.note.empty() && !excuse(gap).empty()) {
        finding.note = "for layer " + std::to_string(layer_at(gap).index) + ", " + excuse(gap);
      }
    }
    if (!finding.note.empty()) finding.blame = Blame::kUndecided;
  }

  const Trace& ours_;
  const Dumps& dumps_;
  const Comparer& comparer_;
  bool has_history_;
  // Their values, where those are not ours.
  std::unordered_map<ValueId, Arrays> departures_;
  // The values without a dump, with their layers.
  std::unordered_map<ValueId, int> gaps_;
  std::unordered_map<int, std::string> failures_;
  std::vector<LayerFinding> findings_;
};

}  // namespace

std::vector<LayerFinding> replay(const Trace& ours, const Dumps& theirs, const Comparer& comparer,
                                 bool has_history) {
  return Replay(ours, theirs, comparer, has_history).run();
}

void summarize(const Trace& ours, const Dumps& theirs, const Comparer& comparer,
               DiffResult& result) {
  std::set<int> dumped;
  for (const LayerFinding& finding : result.findings) {
    if (finding.layer) dumped.insert(finding.layer->index);
  }
  result.layers = static_cast<int>(ours.cutter().layers().size());
  result.undumped = result.layers - static_cast<int>(dumped.size());
  const LayerFinding* first = result.first();
  if (first == nullptr) return;
  const ValueId id = api::values_at(ours.graph(), std::span(&first->tensor.index, 1))[0];
  const size_t port = ours.ports(id)[0].name == first->tensor.name ? 0 : 1;
  const Tensor& array = ours.arrays(id)[port];
  result.first_mask = comparer.mask(array, theirs.find(first->tensor)->completed_by(array));
}

}  // namespace assay::tools
