#pragma once

#include <cstdint>

#include "assay/tensor.h"

namespace assay::tools {

/// How many samples had their label as the first class, and among the first five.
struct Hits {
  int64_t top1 = 0;
  int64_t top5 = 0;

  /// Counts a sample. Classes are in the order of their scores, and of their numbers where those
  /// are equal, so the first is the first maximum. One whose score is NaN has no place.
  void add(const TensorView& scores, int64_t label);
};

/// Throws InputError unless there is a score for `label`.
void check_label(int64_t label, int64_t classes);

}  // namespace assay::tools
