// The one validator, for graphs from every format.
#pragma once

#include "assay/options.h"
#include "graph/graph.h"
#include "ops/check.h"

namespace assay::ops {

/// Orders the nodes, applies every ERROR_IF that needs no input's values, and gives each value its
/// shape, starting from the main subgraph's inputs. Shape operators and CONSTs leave the graph,
/// their outputs being constants, and so do the nodes of subgraphs that nothing calls.
///
/// Throws GraphError, UnsupportedError or LimitError, and UnpredictableError for a REQUIRE on
/// shapes. The caller decides what a failed level check means.
Findings validate(graph::Graph& graph, Level level = Level::k8K, const Limits& limits = {});

/// The same for one node whose inputs have their shapes, without naming it in errors.
void validate_node(graph::Graph& graph, const graph::Node& node, Level level, Findings& findings);

/// Whether a node has effects, or may have them through a subgraph.
bool has_effects(const graph::Node& node);

/// A node's inputs, of which the constants are known.
std::vector<Operand> constant_operands(const graph::Graph& graph, const graph::Node& node);

/// Runs a checked node without effects on its constant inputs, and makes its outputs constants.
void evaluate(graph::Graph& graph, const graph::Node& node);

/// Operator::scratch_bytes of a checked node.
size_t scratch_bytes(const graph::Graph& graph, const graph::Node& node);

}  // namespace assay::ops
