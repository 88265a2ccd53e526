#pragma once

#include <memory>

#include "backends/cpu/schedule.h"
#include "runtime/engine.h"

namespace assay::cpu {

/// Calls the schedule's steps in order, in an arena of its own. Its runs allocate nothing.
std::unique_ptr<runtime::Runner> make_runner(const graph::Graph& graph, const Schedule& schedule,
                                             const runtime::Resources& resources);

}  // namespace assay::cpu
