// How far two tensors of one type and shape are apart.
#pragma once

#include <optional>
#include <vector>

#include "tools/diff/diff.h"

namespace assay::tools {

/// Integers must be equal. docs/diff.md has the tolerance for floats, whose parts these replace.
struct Comparer {
  std::optional<double> rtol;
  std::optional<double> atol;

  /// Whether each element differs.
  std::vector<bool> mask(const Tensor& ours, const Tensor& theirs) const;
  bool agrees(const Tensor& ours, const Tensor& theirs) const;
  Difference difference(const Tensor& ours, const Tensor& theirs) const;
};

}  // namespace assay::tools
