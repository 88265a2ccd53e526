// How the CPU back end covers a subgraph with kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fusion/cover.h"
#include "kernels/kernel.h"

namespace assay::cpu {

/// One call of a kernel. Its inputs are in the kernel's order.
struct Step : fusion::Group {
  /// Null if the step is a view, or one node that runs its reference loop.
  std::unique_ptr<const kernels::Kernel> kernel;
  /// Set if nothing has to run, because the output lies so many bytes into the first input.
  std::optional<size_t> view_offset;
  /// Those that the kernel updates in place, as its last outputs. They have initial values.
  std::vector<int> variables;
  /// Whether the output may be given the memory of the first input.
  bool can_work_in_place = false;
};

/// Empty if `kernel` is null.
std::optional<Step> step_of(fusion::Group group, std::unique_ptr<kernels::Kernel> kernel);

int64_t count_constant_bytes(const graph::Graph& graph);

/// A cover in the making, and what kernels want to know beside their own layer.
class Selection : public fusion::Cover {
 public:
  Selection(const graph::Graph& graph, const graph::Subgraph& subgraph, int threads);

  int threads() const { return threads_; }
  /// Of the whole graph.
  int64_t constant_bytes() const { return constant_bytes_; }
  /// Whether a run gives `id` to at most one `op`, at most once.
  bool is_read_once(graph::ValueId id, Op op) const;

  /// Where a kernel keeps what it packs of a constant. Null for any other value.
  Shelf* shelf_of(graph::ValueId id) const {
    return assay::shelf_of(graph().store, value(id).data);
  }

 private:
  int threads_;
  int64_t constant_bytes_;
  bool is_main_;
};

/// Offers a step for a free node: it asks a matcher what surrounds the node, and states as much of
/// that as a kernel computes exactly. It declines the rest, such as parameters that fail a REQUIRE.
using Selector = std::optional<Step> (*)(const Selection& selection, int node);

/// Steps for all the nodes, in the order in which they run.
std::vector<Step> select_steps(const graph::Graph& graph, const graph::Subgraph& subgraph,
                               int threads);

}  // namespace assay::cpu
