// Rewrites of a checked graph that leave its results as they are.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace assay::passes {

/// All that a fast back end wants, in order. In a strict graph it also marks the checked nodes.
void optimize(graph::Graph& graph);

/// Replaces each extra operator that plain TOSA can compute exactly. The others stay.
void expand_extra_operators(graph::Graph& graph);

/// Drops the nodes on which no output depends, unless they have effects or are checked.
void remove_dead_nodes(graph::Graph& graph);

struct OneImage {
  /// The same nodes, on tensors whose first axis is `images` times shorter.
  graph::Graph graph;
  int64_t images;
};

/// Empty unless `graph` treats the images of a batch apart, and is faster on one at a time.
std::optional<OneImage> take_one_image(const graph::Graph& graph);

}  // namespace assay::passes
