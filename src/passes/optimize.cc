#include "passes/passes.h"

namespace assay::passes {

void optimize(graph::Graph& graph) {
  remove_dead_nodes(graph);
  fold_constants(graph);
}

}  // namespace assay::passes
