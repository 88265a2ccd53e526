// How the fast engine covers a subgraph with kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "graph/dataflow.h"
#include "graph/graph.h"
#include "kernels/kernel.h"
#include "ops/operand.h"

namespace assay::runtime {

/// One call of a kernel, in the place of one or more nodes. It runs where the last of them stood,
/// so nothing before that may read its outputs, and what it leaves out of `outputs` is never made.
struct Step {
  /// The first is the one that it is named after.
  std::vector<int> nodes;
  /// In the kernel's order. They may be constants.
  std::vector<graph::ValueId> inputs;
  std::vector<graph::ValueId> outputs;
  /// Null if the step is a view, or one node that runs its reference loop.
  std::shared_ptr<const kernels::Kernel> kernel;
  /// Set if nothing has to run, because the output lies so many bytes into the first input.
  std::optional<size_t> view_offset;
  /// Those that the kernel updates in place, as its last outputs. They have initial values.
  std::vector<int> variables;
};

class ConvolutionCache;

/// A subgraph, some of whose nodes already belong to steps.
class Selection {
 public:
  Selection(const graph::Graph& graph, const graph::Subgraph& subgraph, int threads,
            ConvolutionCache& convolutions)
      : graph_(graph),
        subgraph_(subgraph),
        dataflow_(subgraph),
        taken_(subgraph.nodes.size()),
        threads_(threads),
        convolutions_(convolutions) {
    for (const graph::Value& value : graph.values) {
      if (value.is_constant()) constant_bytes_ += static_cast<int64_t>(value.type.bytes());
    }
  }

  const graph::Graph& graph() const { return graph_; }
  const graph::Dataflow& dataflow() const { return dataflow_; }
  int threads() const { return threads_; }
  ConvolutionCache& convolutions() const { return convolutions_; }
  /// Of the whole graph.
  int64_t constant_bytes() const { return constant_bytes_; }

  int node_count() const { return static_cast<int>(subgraph_.nodes.size()); }
  const graph::Node& node(int index) const { return subgraph_.nodes[index]; }
  const graph::Value& value(graph::ValueId id) const { return graph_.values[id]; }
  const graph::TensorType& type(graph::ValueId id) const { return value(id).type; }

  /// Its values are known if it is a constant.
  ops::Operand operand(graph::ValueId id) const { return {type(id), value(id).data.data()}; }

  bool is_free(int node) const { return node != graph::kNone && !taken_[node]; }
  void take(int node) { taken_[node] = true; }

  /// The free `op` node that reads, or that makes, a value which nothing else sees; or kNone.
  int fusable_reader(graph::ValueId value, std::string_view op) const;
  int fusable_producer(graph::ValueId value, std::string_view op) const;

  /// A step of one node whose kernel reads only its first input. Empty if `kernel` is null.
  std::optional<Step> step_on_first_input(int node, std::unique_ptr<kernels::Kernel> kernel) const;

 private:
  const graph::Graph& graph_;
  const graph::Subgraph& subgraph_;
  graph::Dataflow dataflow_;
  std::vector<bool> taken_;
  int threads_;
  ConvolutionCache& convolutions_;
  int64_t constant_bytes_ = 0;
};

/// Offers a step for a free node, which may take in other free ones. It declines whatever it cannot
/// compute exactly, such as parameters that fail a REQUIRE.
using Selector = std::optional<Step> (*)(const Selection& selection, int node);

/// Steps for all the nodes, in the order in which they run.
std::vector<Step> select_steps(const graph::Graph& graph, const graph::Subgraph& subgraph,
                               int threads);

}  // namespace assay::runtime
