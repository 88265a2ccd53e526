#pragma once

#include <vector>

#include "fusion/cover.h"

namespace assay::fusion {

/// A batch of matrices, as places in the tensor from which RESHAPE, SLICE, TILE and TRANSPOSE make
/// it. All numbers count elements. Either the rows or the columns have a stride of 1.
struct StridedMatrices {
  std::vector<int> nodes;  // That need not run.
  graph::ValueId source = graph::kNone;
  std::vector<int64_t> starts;  // Of each matrix.
  int64_t row_stride = 0;
  int64_t column_stride = 0;
};

/// Looks past as many nodes as it can. `matrices` has two axes or more, and is not empty.
StridedMatrices match_strided_matrices(const Cover& cover, graph::ValueId matrices);

}  // namespace assay::fusion
