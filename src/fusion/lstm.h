#pragma once

#include <optional>
#include <vector>

#include "fusion/cover.h"

namespace assay::fusion {

/// A QUANTIZED_LSTM that stands directly between the reading and the writing of its two states, and
/// so can update them in their variables. The group has only the two sequences as its operands.
struct StatefulLstm {
  Group group;
  /// The hidden state and the cell state. They have initial values.
  std::vector<int> variables;
};

std::optional<StatefulLstm> match_stateful_lstm(const Cover& cover, int index);

}  // namespace assay::fusion
