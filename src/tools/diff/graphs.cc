#include "tools/diff/graphs.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "api/model_state.h"
#include "base/fail.h"
#include "base/text.h"
#include "formats/c_array.h"
#include "graph/elements.h"
#include "graph/fit.h"
#include "tools/diff/matching.h"
#include "tools/diff/replay.h"

namespace assay::tools {
namespace {

using graph::kNone;
using graph::ValueId;
using Values = std::vector<ValueId>;

// For each of `wanted`, its position among `given`.
std::vector<size_t> positions_of(std::span<const TensorInfo> wanted,
                                 std::span<const TensorInfo> given, std::string_view what) {
  if (wanted.size() != given.size())
    fail<InputError>("one graph has {} {}, and the other {}", given.size(), what, wanted.size());
  std::map<std::string_view, size_t> by_name;
  for (size_t i = 0; i < given.size(); ++i) by_name[given[i].name] = i;
  std::vector<size_t> positions;
  for (const TensorInfo& tensor : wanted) {
    if (const auto found = by_name.extract(tensor.name)) positions.push_back(found.mapped());
  }
  if (positions.size() == wanted.size()) return positions;
  positions.resize(wanted.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// TOSA holds unsigned data as the signed type with the same bits.
Tensor as_port(const Tensor& tensor, const TensorInfo& port) {
  TensorView view = tensor;
  if (graph::as_signed(view.dtype) == graph::as_signed(port.dtype)) view.dtype = port.dtype;
  const bool is_reshaped =
      !api::has_unknown_shape(port) && graph::element_count(port.shape) == tensor.size();
  if (is_reshaped) view.shape = port.shape;
  return in_context("tensor " + quote(port.name), [&] { return graph::fit(view, port); });
}

class Comparison {
 public:
  Comparison(const Trace& ours, const Trace& theirs, const Comparer& comparer)
      : ours_(ours), theirs_(theirs), comparer_(comparer) {}

  void run(DiffResult& result) {
    Partners ends;
    for (const auto& [id, partner] : pairs_of(&graph::Subgraph::inputs, "inputs"))
      ends.emplace(id, partner);
    const auto outputs = pairs_of(&graph::Subgraph::outputs, "outputs");
    for (const auto& [id, partner] : outputs) ends.emplace(id, partner);
    partners_ = match_tensors(ours_, theirs_, ends, comparer_);
    for (const auto& [id, partner] : partners_) add_dumps(id, partner);
    result.findings = replay(ours_.trace(), dumps_, comparer_, result.steps > 1);
    for (LayerFinding& finding : result.findings)
      finding.counterpart = counterpart_of(partners_.at(values_.at(finding.tensor.index)));
    result.departure.emplace();
    if (result.count(Blame::kSame) == std::ssize(result.findings)) {
      for (const auto& [id, partner] : outputs) judge_output(id, partner, result);
    }
    summarize(ours_.trace(), dumps_, comparer_, result);
    if (const LayerFinding* first = result.first())
      result.departure = departure_at(*first, result.findings);
  }

 private:
  std::vector<std::pair<ValueId, ValueId>> pairs_of(Values graph::Subgraph::* ends,
                                                    std::string_view what) const {
    const auto ports = [&](const TracedGraph& side) {
      std::vector<TensorInfo> infos;
      for (const ValueId id : side.trace().graph().main().*ends)
        infos.push_back(side.trace().ports(id)[0]);
      return infos;
    };
    std::vector<std::pair<ValueId, ValueId>> pairs;
    for (const size_t position : positions_of(ports(ours_), ports(theirs_), what)) {
      const ValueId id = (ours_.trace().graph().main().*ends)[pairs.size()];
      pairs.emplace_back(id, (theirs_.trace().graph().main().*ends)[position]);
    }
    return pairs;
  }

  void add_dumps(ValueId id, ValueId partner) {
    const std::vector<TensorInfo> ports = ours_.trace().ports(id);
    const Values& inputs = ours_.trace().graph().main().inputs;
    // Their inputs were made from ours.
    const Arrays& arrays =
        std::ranges::count(inputs, id) > 0 &&
                std::ranges::count(theirs_.trace().graph().main().inputs, partner) > 0
            ? ours_.arrays(id)
            : theirs_.arrays(partner);
    if (arrays.size() != ports.size())
      fail<InputError>("only one graph has scales for {}", quote(ports[0].name));
    values_[ports[0].index] = id;
    for (size_t i = 0; i < ports.size(); ++i)
      dumps_.tensors.insert_or_assign({ports[i].index, ports[i].name},
                                      Dump{as_port(arrays[i], ports[i]), arrays[i].size()});
  }

  Counterpart counterpart_of(ValueId id) const {
    Counterpart counterpart{.tensor = theirs_.trace().ports(id)[0]};
    if (theirs_.producer(id) != kNone)
      counterpart.layer = api::info_of(theirs_.layer(theirs_.producer(id)));
    return counterpart;
  }

  // No layer answers for an output that is a constant, an input, or another output.
  void judge_output(ValueId id, ValueId partner, DiffResult& result) {
    const TensorInfo port = ours_.trace().ports(id)[0];
    const Difference difference =
        comparer_.difference(ours_.arrays(id)[0], as_port(theirs_.arrays(partner)[0], port));
    if (difference.count == 0 || result.has_fault()) return;
    add_dumps(id, partner);
    result.findings.push_back({.tensor = port,
                               .blame = Blame::kWrong,
                               .total = difference,
                               .own = difference,
                               .counterpart = counterpart_of(partner)});
  }

  // Goes back from a value's layer. Returns the layers passed, and gives `is_end` their inputs.
  static std::set<int> walk_back(const TracedGraph& side, ValueId from,
                                 FunctionRef<bool(ValueId)> is_end) {
    std::set<int> layers;
    for (Values open = {from}; !open.empty();) {
      const int layer = side.producer(open.back());
      open.pop_back();
      if (layer == kNone || !layers.insert(layer).second) continue;
      std::ranges::remove_copy_if(side.varying_inputs(layer), std::back_inserter(open), is_end);
    }
    return layers;
  }

  Departure departure_at(const LayerFinding& first,
                         const std::vector<LayerFinding>& findings) const {
    constexpr size_t kMostListed = 8;
    const ValueId id = values_.at(first.tensor.index);
    std::set<int> agreeing;
    walk_back(ours_, id, [&](ValueId input) {
      if (!partners_.contains(input)) return false;
      agreeing.insert(ours_.trace().ports(input)[0].index);
      return true;
    });
    Departure departure;
    for (size_t i = 0; i < findings.size(); ++i) {
      if (agreeing.erase(findings[i].tensor.index) > 0) departure.last_agreeing.push_back(i);
    }
    std::set<Digest> explained;
    for (const auto& [tensor, partner] : partners_) {
      if (theirs_.digest(partner) != theirs_.digest(partners_.at(id)))
        explained.insert(theirs_.digest(partner));
    }
    const auto is_explained = [&](ValueId input) {
      return explained.contains(theirs_.digest(input));
    };
    for (const int layer : walk_back(theirs_, partners_.at(id), is_explained)) {
      if (layer != theirs_.producer(partners_.at(id)) &&
          departure.their_layers.size() < kMostListed)
        departure.their_layers.push_back(api::info_of(theirs_.layer(layer)));
    }
    return departure;
  }

  TracedGraph ours_;
  TracedGraph theirs_;
  const Comparer& comparer_;
  Partners partners_;
  Dumps dumps_;
  /// Ours, by the index of their tensor.
  std::unordered_map<int, ValueId> values_;
};

// A signature chooses among our entry points, of which a converted graph has only one.
Model open_other(const ModelFile& file, Options& options) {
  try {
    return api::model_of(file.path, file.bytes, options);
  } catch (const InputError&) {
    if (options.signature.empty()) throw;
    options.signature = {};
    return api::model_of(file.path, file.bytes, options);
  }
}

}  // namespace

Runs runs_for(const Subject& subject, std::span<const TensorInfo> inputs) {
  const std::vector<size_t> positions = positions_of(inputs, subject.model.inputs(), "inputs");
  Runs runs;
  for (const std::vector<Tensor>& run : subject.runs) {
    std::vector<Tensor>& fitted = runs.emplace_back();
    for (size_t i = 0; i < inputs.size(); ++i)
      fitted.push_back(as_port(run[positions[i]], inputs[i]));
  }
  return runs;
}

DiffResult compare_graphs(const Subject& subject, const Trace& ours, const Trace& theirs,
                          const Comparer& comparer) {
  DiffResult result{.model = subject.file.path,
                    .has_state = !ours.graph().variables.empty(),
                    .steps = std::ssize(subject.runs)};
  Comparison(ours, theirs, comparer).run(result);
  return result;
}

DiffResult diff_graphs(const DiffRequest& request, const ModelFile& other) {
  const Subject subject = open_subject(request.trace);
  const Trace ours(subject, request.trace.options);
  Options options = request.trace.options;
  const ModelFile file{other.path, formats::unwrap_model(other.bytes)};
  const Model model = open_other(file, options);
  const Subject second{file, model,
                       in_context(file.path, [&] { return runs_for(subject, model.inputs()); })};
  const Trace theirs(second, options);
  DiffResult result = in_context(file.path, [&] {
    return compare_graphs(subject, ours, theirs, {request.rtol, request.atol});
  });
  result.against = file.path;
  return result;
}

}  // namespace assay::tools
