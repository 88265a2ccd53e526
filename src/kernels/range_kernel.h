#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "base/sizes.h"
#include "kernels/kernel.h"
#include "kernels/ranges.h"

namespace assay::kernels {

/// Computes the items from `begin` to `end` of a problem, for one instruction set. The scratch
/// memory is its thread's own.
template <class Problem>
using RangeLoop = void (*)(const Problem&, const Arguments&, int64_t begin, int64_t end);

struct ThreadScratch {
  int64_t bytes = 0;  // For each thread.
  int threads = 1;
};

/// A kernel that consists of independent items.
template <class Problem>
class RangeKernel final : public Kernel {
 public:
  RangeKernel(const char* name, Problem problem, RangeLoop<Problem> loop, int64_t items,
              int64_t item_cost, ThreadScratch scratch)
      : name_(name),
        problem_(std::move(problem)),
        loop_(loop),
        items_(items),
        item_cost_(item_cost),
        scratch_{round_up(scratch.bytes, kAlignment), scratch.threads} {}

  std::string name() const override { return name_; }

  size_t scratch_bytes() const override { return scratch_.bytes * scratch_.threads; }

  void list_parameters(CacheLines& lines) const override { lines.add(this, sizeof(*this)); }

  void run(const Arguments& arguments) const override {
    const auto run_range = [&](int64_t begin, int64_t end, int thread) {
      Arguments own = arguments;
      own.scratch += thread * scratch_.bytes;
      loop_(problem_, own, begin, end);
    };
    for_each_range(arguments.workers, items_, item_cost_, run_range);
  }

 private:
  const char* name_;
  Problem problem_;
  RangeLoop<Problem> loop_;
  int64_t items_;
  int64_t item_cost_;
  ThreadScratch scratch_;
};

/// Null if `loop` is. See for_each_range for `item_cost`.
template <class Problem>
std::unique_ptr<Kernel> make_range_kernel(const char* name, Problem problem,
                                          RangeLoop<Problem> loop, int64_t items, int64_t item_cost,
                                          ThreadScratch scratch = {}) {
  if (loop == nullptr) return nullptr;
  return std::make_unique<RangeKernel<Problem>>(name, std::move(problem), loop, items, item_cost,
                                                scratch);
}

}  // namespace assay::kernels
