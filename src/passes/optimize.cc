#include <algorithm>

#include "ops/fold.h"
#include "passes/passes.h"
#include "passes/rules.h"
#include "passes/value_ranges.h"

namespace assay::passes {

namespace {

// They are part of the nodes by now, and can take a sixth of the room of the weights themselves.
void forget_scales_of_weights(graph::Graph& graph) {
  for (graph::Layer& layer : graph.layers) layer.details.reset();
  const std::vector<graph::ValueId>& outputs = graph.main().outputs;
  for (graph::ValueId id = 0; id < std::ssize(graph.values); ++id) {
    graph::Value& value = graph.values[id];
    if (value.is_constant() && value.origin && value.origin->quantization.scales.size() > 1 &&
        std::ranges::count(outputs, id) == 0) {
      value.origin = nullptr;
    }
  }
}

}  // namespace

void optimize(graph::Graph& graph) {
  forget_scales_of_weights(graph);
  if (graph.is_strict) {
    // The reference engine runs every node, so one that no output needs may still fail a REQUIRE.
    ops::fold_constants(graph);
    mark_checked_nodes(graph);
  }
  remove_dead_nodes(graph);
  ops::fold_constants(graph);
  Rewriter::apply(graph, {drop_no_op, merge_slices, merge_transposes, sink_transposes,
                          merge_pad_into_convolution, tile_matmul_operands});
  // The next rules count the uses of tensors.
  remove_dead_nodes(graph);
  Rewriter::apply(graph,
                  {tabulate, detect_on_bytes, widen_narrow_floats, reduce_booleans_as_integers});
  remove_dead_nodes(graph);
  ops::fold_constants(graph);
}

}  // namespace assay::passes
