#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/kernel.h"

namespace assay::kernels {

/// Calls `work(begin, end, thread)` on ranges that together cover the items below `count`, using as
/// many threads as pay for themselves. `item_cost` is about the elements that one item touches.
template <class Work>
void for_each_range(Workers& workers, int64_t count, int64_t item_cost, const Work& work) {
  constexpr int64_t kLeastCostOfTask = 1 << 15;
  const int64_t tasks =
      std::min({count * item_cost / kLeastCostOfTask, count, int64_t{workers.threads()}});
  if (tasks <= 1) {
    if (count > 0) work(int64_t{0}, count, 0);
    return;
  }
  workers.for_each(tasks, [&](int64_t task, int thread) {
    work(count * task / tasks, count * (task + 1) / tasks, thread);
  });
}

}  // namespace assay::kernels
