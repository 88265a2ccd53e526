#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "base/sizes.h"
#include "kernels/kernel.h"
#include "support/guarded_buffer.h"

namespace assay::testing {

/// Deals tasks out in turn to threads that it starts for each call, so that all of them get some.
class SimpleWorkers final : public Workers {
 public:
  explicit SimpleWorkers(int threads) : threads_(threads) {}

  int threads() const override { return threads_; }

  void for_each(int64_t tasks, FunctionRef<void(int64_t, int)> work) override {
    const auto run_share = [&](int thread) {
      for (int64_t task = thread; task < tasks; task += threads_) work(task, thread);
    };
    std::vector<std::thread> others;
    for (int thread = 1; thread < threads_ && thread < tasks; ++thread) {
      others.emplace_back(run_share, thread);
    }
    run_share(0);
    for (std::thread& other : others) other.join();
  }

 private:
  int threads_;
};

/// Runs `kernel`, which was made for `threads`, with scratch memory that ends at an unmapped page.
inline void run_kernel(const kernels::Kernel& kernel, const std::vector<const void*>& inputs,
                       const std::vector<void*>& outputs, int threads = 1) {
  const GuardedBuffer<std::byte> scratch(round_up(kernel.scratch_bytes(), kAlignment));
  SimpleWorkers workers(threads);
  kernel.run({inputs, outputs, scratch.data(), workers});
}

}  // namespace assay::testing
