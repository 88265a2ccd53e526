#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "kernels/kernel.h"
#include "kernels/ranges.h"

namespace assay::kernels {

/// Computes the items from `begin` to `end` of a problem, for one instruction set.
template <class Problem>
using RangeLoop = void (*)(const Problem&, const Arguments&, int64_t begin, int64_t end);

/// A kernel that needs no scratch memory and consists of independent items.
template <class Problem>
class RangeKernel final : public Kernel {
 public:
  RangeKernel(const char* name, Problem problem, RangeLoop<Problem> loop, int64_t items,
              int64_t item_cost)
      : name_(name),
        problem_(std::move(problem)),
        loop_(loop),
        items_(items),
        item_cost_(item_cost) {}

  std::string name() const override { return name_; }

  void run(const Arguments& arguments) const override {
    for_each_range(arguments.workers, items_, item_cost_, [&](int64_t begin, int64_t end, int) {
      loop_(problem_, arguments, begin, end);
    });
  }

 private:
  const char* name_;
  Problem problem_;
  RangeLoop<Problem> loop_;
  int64_t items_;
  int64_t item_cost_;
};

/// Null if `loop` is. See for_each_range for `item_cost`.
template <class Problem>
std::unique_ptr<Kernel> make_range_kernel(const char* name, Problem problem,
                                          RangeLoop<Problem> loop, int64_t items,
                                          int64_t item_cost) {
  if (loop == nullptr) return nullptr;
  return std::make_unique<RangeKernel<Problem>>(name, std::move(problem), loop, items, item_cost);
}

}  // namespace assay::kernels
