// What the back ends have in common.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "base/function_ref.h"
#include "base/workers.h"
#include "graph/graph.h"
#include "ops/context.h"
#include "runtime/variables.h"

namespace assay::runtime {

/// What a session lends to its runners.
struct Resources {
  Variables& variables;
  Workers& workers;
  Limits limits;
};

/// Runs one plan, in memory of its own.
class Runner : public ops::Context {
 public:
  explicit Runner(const Resources& resources) : resources_(resources) {}

  /// Runs the main subgraph. `seconds` is empty, or gains the time of each of Plan::steps().
  void run(std::span<const ops::Operand> inputs, std::span<const ops::Operand> outputs,
           std::span<double> seconds = {});

  bool read_variable(int variable, const ops::Operand& destination) final;
  void write_variable(int variable, const ops::Operand& source) final;
  void count_iteration() final;

 protected:
  Workers& workers() const { return resources_.workers; }
  Variables& variables() const { return resources_.variables; }
  std::span<double> seconds() const { return seconds_; }

  /// Calls `run_step` for each of a subgraph's `count` steps, timing them if that was asked for.
  void for_each_step(int subgraph, size_t count, FunctionRef<void(size_t)> run_step);

 private:
  Resources resources_;
  std::span<double> seconds_;
  int64_t iterations_ = 0;
};

inline constexpr std::string_view kReferenceKernel = "reference";

struct StepSummary {
  std::string kernel;
  /// Its nodes in the main subgraph; the first is the one that it is named after.
  std::vector<int> nodes;
};

/// A checked graph, made ready to run. It is immutable, so sessions share it.
class Plan {
 public:
  explicit Plan(graph::Graph graph) : graph_(std::move(graph)) {}
  virtual ~Plan() = default;

  const graph::Graph& graph() const { return graph_; }
  virtual ops::Precision precision() const { return ops::Precision::kDeclared; }

  /// The memory that a runner holds for tensors and scratch; 0 if it allocates as it goes.
  virtual size_t arena_bytes() const { return 0; }
  virtual size_t scratch_bytes() const { return 0; }
  virtual std::vector<StepSummary> steps() const = 0;

  /// The plan must outlive it.
  virtual std::unique_ptr<Runner> make_runner(const Resources& resources) const = 0;

 protected:
  /// Ends the planning. The store is for one thread at a time, and runs are not.
  void leave_store() { graph_.store = nullptr; }

 private:
  graph::Graph graph_;
};

inline ops::Precision precision_of(Floats floats) {
  return floats == Floats::kRounded ? ops::Precision::kDeclared : ops::Precision::kFloat64;
}

/// Runs `batch` as `images` runs of a graph with the same nodes, which `plan_image` plans for so
/// many threads.
std::unique_ptr<Plan> plan_batch(graph::Graph batch, int64_t images, int threads,
                                 FunctionRef<std::unique_ptr<Plan>(int threads)> plan_image);

}  // namespace assay::runtime
