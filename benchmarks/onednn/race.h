#pragma once

#include <span>
#include <string>

#include "formats/benchdnn/problem.h"

namespace assay::benchmarks {

/// The best single run of each side.
struct Race {
  double peer_seconds = 0;
  double our_seconds = 0;
  std::string peer_kernel;
  std::string our_kernel;
  /// For floats, the largest difference between the two results over the largest result. For int8,
  /// the same of their root mean squares.
  double difference = 0;
  /// The share of int8 results that are not equal.
  double unequal = 0;

  double ratio() const { return peer_seconds / our_seconds; }
};

bool peer_has_vnni();

/// The two take turns on the same data for about `milliseconds`. Throws if their results disagree.
Race race(const formats::benchdnn::Problem& problem, int threads, double milliseconds);

double mean_ratio(std::span<const Race> races);

}  // namespace assay::benchmarks
