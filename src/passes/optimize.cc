#include "passes/passes.h"
#include "passes/rules.h"

namespace assay::passes {

void optimize(graph::Graph& graph) {
  remove_dead_nodes(graph);
  fold_constants(graph);
  Rewriter::apply(graph, {drop_no_op, merge_slices, merge_transposes, sink_transposes,
                          merge_pad_into_convolution, regroup_convolutions, tile_matmul_operands});
  // The next rules count the uses of tensors.
  remove_dead_nodes(graph);
  Rewriter::apply(graph, {tabulate, widen_narrow_floats, reduce_booleans_as_integers});
  remove_dead_nodes(graph);
  fold_constants(graph);
}

}  // namespace assay::passes
