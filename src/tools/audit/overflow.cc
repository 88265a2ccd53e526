#include "tools/audit/overflow.h"

#include <algorithm>

#include "api/model_state.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "cases/inputs.h"
#include "ops/operator.h"
#include "passes/cut_layer.h"
#include "passes/value_ranges.h"
#include "tools/audit/extreme_inputs.h"
#include "tools/trace.h"

namespace assay::tools {
namespace {

using graph::Graph;
using graph::Node;
using passes::ValueRanges;

bool sums_many(const Node& node) {
  return ops::has_trait(node.op, ops::kConvolution) || node.op == Op::kMatmul ||
         node.op == Op::kMatmulT || node.op == Op::kReduceSum || node.op == Op::kAvgPool2d ||
         node.op == Op::kQuantizedLstm;
}

// TOSA also limits the input of a RESCALE by its shift.
bool may_overflow(const ValueRanges& ranges, const Node& node, size_t subgraph, size_t index) {
  return ranges.demand(subgraph, index).overflows() ||
         (node.op == Op::kRescale && !ranges.is_proven(subgraph, index));
}

class Search {
 public:
  Search(const Graph& graph, const Options& options, const ValueRanges& ranges)
      : graph_(graph),
        options_(options),
        ranges_(ranges),
        cutter_(graph),
        dataflow_(graph.main()) {}

  // The range of a wide tensor is mostly far too large, unless the user or a sum has set it. So an
  // input within such ranges shows nothing about the model.
  bool has_tight_inputs(int layer) const {
    return std::ranges::all_of(graph_.layers[layer].inputs, [&](graph::ValueId id) {
      const int producer = dataflow_.producer(id);
      return bits_of(graph_.values[id].type.dtype) <= 16 || producer == graph::kNone ||
             sums_many(graph_.main().nodes[producer]);
    });
  }

  // A strict run of the layer alone decides whether an input shows it.
  std::optional<AuditFinding> show(int layer) const {
    if (graph_.layers[layer].subgraph != 0 || graph_.layers[layer].outputs.empty() ||
        !has_tight_inputs(layer))
      return {};
    passes::LayerCut cut = cutter_.cut(layer);
    cut.graph.is_strict = true;
    for (const graph::ValueId id : cut.graph.main().inputs) settle_origin(cut.graph.values[id]);
    for (const graph::ValueId id : cut.graph.main().outputs) settle_origin(cut.graph.values[id]);
    api::check(cut.graph, options_);
    std::vector<ops::Interval> bounds;
    bounds.reserve(cut.inputs.size());
    for (const graph::ValueId id : cut.inputs) bounds.push_back(ranges_.of(id));

    Session session = api::model_of("", cut.graph, options_).session();
    const ValueRanges own(cut.graph);
    const std::vector<Node>& nodes = cut.graph.main().nodes;
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (!may_overflow(own, nodes[index], 0, index)) continue;
      for (std::vector<Tensor>& inputs :
           extreme_inputs(cut.graph, bounds, nodes[index].outputs[0])) {
        try {
          session.run(cases::views_of(inputs));
        } catch (const UnpredictableError& error) {
          const std::string_view message = error.what();
          return AuditFinding{AuditFinding::kOverflow, layer,
                              std::string(message.substr(message.rfind(": ") + 2)),
                              std::move(inputs)};
        }
      }
    }
    return {};
  }

 private:
  const Graph& graph_;
  const Options& options_;
  const ValueRanges& ranges_;
  passes::LayerCutter cutter_;
  graph::Dataflow dataflow_;
};

std::string shortage_of(const ops::Demand& demand) {
  return demand.overflows()
             ? fmt::format("A sum can need {} bits, but has {}. ", demand.needed, demand.available)
             : "A sum can be too large for its RESCALE. ";
}

}  // namespace

void add_overflows(Graph graph, const Options& options, AuditResult& result) {
  const ValueRanges ranges(graph);
  std::vector<bool> has_open_sum(graph.layers.size());
  for (size_t subgraph = 0; subgraph < graph.subgraphs.size(); ++subgraph) {
    const std::vector<Node>& nodes = graph.subgraphs[subgraph].nodes;
    for (size_t index = 0; index < nodes.size(); ++index) {
      const Node& node = nodes[index];
      if (node.layer == graph::kNone) continue;
      LayerAudit& entry = result.layers[node.layer];
      const bool is_open = may_overflow(ranges, node, subgraph, index);
      if (is_open || sums_many(node) || node.op == Op::kAdd || node.op == Op::kSub)
        entry.sums.include(ranges.demand(subgraph, index));
      if (is_open) entry.overflow = Overflow::kUnproven;
      if (is_open && sums_many(node)) has_open_sum[node.layer] = true;
    }
  }
  const Search search(graph, options, ranges);
  for (int layer = 0; layer < std::ssize(result.layers); ++layer) {
    LayerAudit& entry = result.layers[layer];
    if (entry.overflow == Overflow::kImpossible) continue;
    if (std::optional<AuditFinding> finding = search.show(layer)) {
      entry.overflow = Overflow::kShown;
      finding->message = shortage_of(entry.sums) + "One input of the layer breaks the rule that " +
                         finding->message;
      result.findings.push_back(std::move(*finding));
    } else if (has_open_sum[layer] && search.has_tight_inputs(layer)) {
      result.findings.push_back(
          {AuditFinding::kOverflow, layer,
           shortage_of(entry.sums) + "That is a bound: no input was found that reaches it"});
    }
  }
}

}  // namespace assay::tools
