#pragma once

#include <span>

#include "ops/operand.h"

namespace assay::ops {

/// What control flow and variables need of an engine.
class Context {
 public:
  virtual ~Context() = default;

  /// Runs a subgraph. All inputs are read before an output is written, so they may be the same.
  virtual void call(int subgraph, std::span<const Operand> inputs,
                    std::span<const Operand> outputs) = 0;

  /// Returns false if the variable has no value yet.
  virtual bool read_variable(int variable, const Operand& destination) = 0;
  virtual void write_variable(int variable, const Operand& source) = 0;

  /// Throws LimitError once the loops of this run have gone round too often.
  virtual void count_iteration() = 0;
};

}  // namespace assay::ops
