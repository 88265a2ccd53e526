#pragma once

#include "kernels/lstm/lstm.h"

namespace assay::kernels {

/// One time step of one sequence.
struct LstmRow {
  /// Of all gates, as int32 for int8 and as int64 for int16.
  const void* input_sums;
  const void* hidden_sums;
  int16_t* cell;  // Is updated.
  void* hidden;   // Is written.
  /// Scratch memory for a value of each gate of each cell.
  int16_t* gates;
};

using GateLoop = void (*)(const LstmGates&, const LstmRow&);

GateLoop choose_gate_loop(Element element);

}  // namespace assay::kernels
