#pragma once

#include <memory>

#include "runtime/engine.h"

namespace assay::reference {

/// Runs each node's reference loop, in order, on tensors of its own.
std::unique_ptr<runtime::Plan> plan(graph::Graph graph, Floats floats);

}  // namespace assay::reference
