#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "assay/tensor.h"

namespace assay::tools {

/// How many samples had their label as the first class, and among the first five.
struct Hits {
  /// In place of the first class of a sample whose scores are all NaN.
  static constexpr int64_t kNoClass = -1;

  int64_t top1 = 0;
  int64_t top5 = 0;
  /// The number of samples, by their label and their first class.
  std::map<std::pair<int64_t, int64_t>, int64_t> verdicts;

  /// Counts a sample. Classes are in the order of their scores, and of their numbers where those
  /// are equal, so the first is the first maximum. One whose score is NaN has no place. A single
  /// real score is the probability of class 1, which comes first from 0.5 up.
  void add(const TensorView& scores, const TensorInfo& output, int64_t label);
  void add(const Hits& other);
};

/// Throws InputError unless an output of `size` scores has one for `label`.
void check_label(int64_t label, const TensorInfo& output, int64_t size);

}  // namespace assay::tools
