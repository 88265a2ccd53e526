#pragma once

#include <algorithm>
#include <cstdint>

#include "base/interrupt.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// Calls `work(begin, end, thread)` on ranges that together cover the items below `count`, using as
/// many threads as pay for themselves. `item_cost` is about the elements that one item touches.
template <class Work>
void for_each_range(Workers& workers, int64_t count, int64_t item_cost, const Work& work) {
  constexpr int64_t kLeastCostOfTask = 1 << 15;
  constexpr int64_t kMostCostOfRange = 1 << 24;  // After which the work can be interrupted.
  const int64_t cost = count * item_cost;
  const auto run_share = [&](int64_t begin, int64_t end, int thread) {
    const int64_t items = cost <= kMostCostOfRange ? count : divide_up(kMostCostOfRange, item_cost);
    for (int64_t first = begin; first < end; first += items) {
      if (first > begin) poll_interrupt();
      work(first, std::min(first + items, end), thread);
    }
  };
  const int64_t tasks = std::min({cost / kLeastCostOfTask, count, int64_t{workers.threads()}});
  if (tasks <= 1) return run_share(0, count, 0);
  workers.for_each(tasks, [&](int64_t task, int thread) {
    run_share(count * task / tasks, count * (task + 1) / tasks, thread);
  });
}

}  // namespace assay::kernels
