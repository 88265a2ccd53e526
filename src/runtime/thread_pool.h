#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "kernels/kernel.h"

namespace assay::runtime {

/// The threads of one session. They spin between jobs and sleep only after a pause, so a run wakes
/// them once. The caller takes every task that nobody has claimed, so it never waits for a sleeper.
class ThreadPool : public kernels::Workers {
 public:
  /// `threads` includes the caller. Throws LimitError if the system refuses one.
  explicit ThreadPool(int threads);
  ~ThreadPool() override;

  int threads() const override { return threads_; }
  void for_each(int64_t tasks, FunctionRef<void(int64_t task, int thread)> work) override;

 private:
  static constexpr size_t kCacheLine = 64;

  // One thread's share of a job. Having the same share of each layer keeps its data in its cache.
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> unclaimed = 0;
    int64_t end = 0;
  };

  void take_tasks(int thread);
  void serve(int thread);
  void stop();

  int threads_;
  std::vector<Share> shares_;
  const FunctionRef<void(int64_t, int)>* work_ = nullptr;
  alignas(kCacheLine) std::atomic<int64_t> unfinished_ = 0;
  alignas(kCacheLine) std::atomic<uint32_t> job_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace assay::runtime
