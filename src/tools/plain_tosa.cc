#include "tools/plain_tosa.h"

#include <fmt/ranges.h>

#include "api/ports.h"
#include "api/prepare.h"
#include "base/fail.h"
#include "formats/tosa/write.h"
#include "ops/builder.h"
#include "ops/operator.h"
#include "ops/validate.h"
#include "passes/integer_part.h"
#include "passes/passes.h"
#include "tools/trace.h"

namespace assay::tools {
namespace {

// Why TOSA cannot say what a node does; empty if it can.
std::string obstacle(graph::Graph& graph, const graph::Node& node) {
  ops::Findings findings;
  try {
    ops::validate_node(graph, node, Level::kNone, findings);
  } catch (const GraphError& error) {
    return error.what();
  }
  if (!findings.unpredictable.empty()) return "it is beyond the limits of every level";
  if (!findings.needs.contains(ops::kExtra)) return "";
  if (ops::operator_of(node.op).needs == ops::kExtra) return "no operator has its arithmetic";
  return fmt::format("{} does not take {}", node.op,
                     name_of(graph.values[node.inputs[0]].type.dtype));
}

void expect_plain_tosa(graph::Graph& graph) {
  std::vector<std::string> obstacles;
  int last_layer = graph::kNone;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    for (const graph::Node& node : subgraph.nodes) {
      if (node.layer != graph::kNone && node.layer == last_layer) continue;
      const std::string reason = obstacle(graph, node);
      if (reason.empty()) continue;
      obstacles.push_back(fmt::format("{}: {}", describe(graph, node), reason));
      last_layer = node.layer;
    }
  }
  if (obstacles.empty()) return;
  fail<UnsupportedError>("TOSA 1.x cannot express these layers exactly:\n  {}",
                         fmt::join(obstacles, "\n  "));
}

// Arm's model does not infer a -1 in RESHAPE's shape or in SLICE's size.
void spell_out_sizes(graph::Graph& graph) {
  ops::Builder builder(graph);
  for (graph::Subgraph& subgraph : graph.subgraphs) {
    for (graph::Node& node : subgraph.nodes) {
      const bool is_open = node.attributes.get(attr::kToEnd);
      if (!is_open && node.op != Op::kReshape && node.op != Op::kReshapeBlockScaled) continue;
      node.inputs.back() = builder.shape_operand(builder.shape(node.outputs[0]));
    }
  }
}

}  // namespace

formats::tosa::Document to_plain_tosa(graph::Graph& graph, const Options& options) {
  api::check(graph, options);
  passes::expand_extra_operators(graph);
  passes::remove_dead_nodes(graph);
  spell_out_sizes(graph);
  graph.tosa_rules = true;
  expect_plain_tosa(graph);
  const bool is_draft = ops::validate(graph, Level::kNone, options.limits).needs.contains("1.1");
  return formats::tosa::to_document(graph, {.minor = is_draft ? 1 : 0, .draft = is_draft});
}

std::optional<PartEnds> write_whole_or_integers(const graph::Graph& graph, const Options& options,
                                                FunctionRef<void(graph::Graph)> write) {
  try {
    write(graph);
    return std::nullopt;
  } catch (const UnsupportedError&) {
    if (graph.tosa_rules) throw;
    graph::Graph checked = graph;
    api::check(checked, options);
    std::optional<passes::IntegerPart> part = passes::integer_part(checked);
    if (!part) throw;
    const graph::Subgraph& main = part->graph.main();
    for (const graph::ValueId id : main.inputs) settle_origin(part->graph.values[id]);
    PartEnds ends{api::ports_of(part->graph, main.inputs, api::Shapes::kChecked),
                  api::ports_of(part->graph, main.outputs, api::Shapes::kChecked), part->omitted};
    write(std::move(part->graph));
    return ends;
  }
}

}  // namespace assay::tools
