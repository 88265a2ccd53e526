#pragma once

#include <span>
#include <vector>

#include "base/sizes.h"
#include "graph/graph.h"
#include "ops/operand.h"

namespace assay::runtime {

/// The values of a graph's variables in one session.
class Variables {
 public:
  /// Makes room for `declared`. A variable keeps its value unless its type has changed.
  void declare(std::span<const graph::Variable> declared, ops::Precision precision);

  /// Gives each its initial value, or none.
  void reset();

  /// Returns false if the variable has no value yet.
  bool read(int variable, const ops::Operand& destination) const;
  void write(int variable, const ops::Operand& source);

  /// Of a variable that has a value. It lasts until the next `declare`.
  std::byte* memory(int variable) { return states_[variable].bytes(); }

 private:
  // Kernels work in a variable's memory, and its short rows should not straddle cache lines.
  struct alignas(kAlignment) Line {
    std::byte bytes[kAlignment];
  };

  struct State {
    graph::Variable declaration;
    std::vector<Line> memory;
    bool has_value = false;

    std::byte* bytes() { return reinterpret_cast<std::byte*>(memory.data()); }
  };

  void reset(int variable);

  std::vector<State> states_;
  ops::Precision precision_ = ops::Precision::kDeclared;
};

}  // namespace assay::runtime
