// Nodes that need not move their data, or not on their own.
#pragma once

#include <optional>
#include <vector>

#include "fusion/cover.h"

namespace assay::fusion {

/// If a node's output is a part of its first input's memory: how many bytes into it that starts.
std::optional<size_t> match_view(const Cover& cover, int index);

/// A CONCAT that reads past the SLICEs that make its inputs.
struct SlicedConcat {
  Group group;
  /// For each input, the SLICE whose source it now is, or kNone.
  std::vector<int> slices;
};

SlicedConcat match_sliced_concat(const Cover& cover, int index);

}  // namespace assay::fusion
