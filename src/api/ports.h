// How a graph's inputs and outputs look from outside.
#pragma once

#include <span>
#include <vector>

#include "assay/model.h"
#include "graph/graph.h"

namespace assay::api {

/// Whether to show the shapes that the file declares, or those that checking found.
enum class Shapes { kDeclared, kChecked };

/// One port for each value, and a second for the scales of one that is block-scaled.
std::vector<TensorInfo> ports_of(const graph::Graph& graph, std::span<const graph::ValueId> values,
                                 Shapes shapes);

/// Whether one of such ports holds the scales of the one before it.
bool is_scale(std::span<const TensorInfo> ports, size_t port);

/// The indices that ask Session::run for such ports. One gives both values and scales.
std::vector<int> indices_of(std::span<const TensorInfo> ports);

/// The outputs of the main subgraph's layers.
std::vector<graph::ValueId> layer_outputs(const graph::Graph& graph);

/// The main subgraph's values for these tensor indices. Throws InputError on one that it lacks.
std::vector<graph::ValueId> values_at(const graph::Graph& graph, std::span<const int> indices);

LayerInfo info_of(const graph::Layer& layer);

bool has_unknown_shape(const TensorInfo& port);

/// For an array of mere bits. Throws InputError unless the port has a type that NumPy lacks.
void expect_takes_bits(DType held_as, const TensorInfo& port);

}  // namespace assay::api
