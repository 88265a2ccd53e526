#pragma once

#include <hwy/aligned_allocator.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "assay/options.h"
#include "runtime/engine.h"
#include "runtime/thread_pool.h"

namespace assay::tools {

/// A checked graph on an engine, with inputs and outputs that stay in place from run to run.
class Executable {
 public:
  Executable(graph::Graph graph, std::span<const TensorView> inputs, const Options& options);

  void run() { runner_->run(inputs_, outputs_); }

  std::vector<Tensor> outputs() const;

  /// Those of all steps, joined by "+".
  std::string kernels() const;

 private:
  ops::Operand allocate(graph::ValueId value, ops::Precision precision);

  std::unique_ptr<runtime::Plan> plan_;
  runtime::ThreadPool threads_;
  runtime::Variables variables_;
  std::unique_ptr<runtime::Runner> runner_;
  std::vector<hwy::AlignedFreeUniquePtr<uint8_t[]>> buffers_;
  std::vector<ops::Operand> inputs_;
  std::vector<ops::Operand> outputs_;
};

}  // namespace assay::tools
