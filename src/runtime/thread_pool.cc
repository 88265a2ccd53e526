#include "runtime/thread_pool.h"

#include <hwy/cache_control.h>

#include <chrono>
#include <system_error>

#include "base/fail.h"

namespace assay::runtime {
namespace {

// Longer than the layers that run inline between two jobs, and short beside a time slice.
constexpr std::chrono::microseconds kSpinTime(500);

// Returns whether `condition` came true within kSpinTime.
template <class Condition>
bool spin_until(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 64; ++i) {
      if (condition()) return true;
      hwy::Pause();
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace

ThreadPool::ThreadPool(int threads) : threads_(threads), shares_(threads) {
  try {
    for (int thread = 1; thread < threads; ++thread) {
      helpers_.emplace_back(&ThreadPool::serve, this, thread);
    }
  } catch (const std::system_error& error) {
    stop();
    fail<LimitError>("cannot start {} threads: {}", threads, error.what());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  ++job_;
  job_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::for_each(int64_t tasks, FunctionRef<void(int64_t, int)> work) {
  if (tasks <= 1 || threads_ == 1) {
    for (int64_t task = 0; task < tasks; ++task) work(task, 0);
    return;
  }
  work_ = &work;
  unfinished_.store(tasks, std::memory_order_relaxed);
  for (int thread = 0; thread < threads_; ++thread) {
    Share& share = shares_[thread];
    share.end = tasks * (thread + 1) / threads_;
    share.unclaimed.store(share.end - tasks * thread / threads_, std::memory_order_release);
  }
  ++job_;
  job_.notify_all();
  take_tasks(0);
  while (!spin_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; })) {
    std::this_thread::yield();
  }
}

void ThreadPool::take_tasks(int thread) {
  int64_t finished = 0;
  for (int i = 0; i < threads_; ++i) {
    Share& share = shares_[(thread + i) % threads_];
    while (share.unclaimed.load(std::memory_order_relaxed) > 0) {
      // A claim keeps its job open, so `work_` and `end` belong to that job.
      const int64_t left = share.unclaimed.fetch_sub(1, std::memory_order_acquire);
      if (left <= 0) break;
      (*work_)(share.end - left, thread);
      ++finished;
    }
  }
  if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
}

void ThreadPool::serve(int thread) {
  for (uint32_t seen = 0; !stopping_;) {
    if (!spin_until([&] { return job_.load(std::memory_order_relaxed) != seen; })) job_.wait(seen);
    seen = job_;
    take_tasks(thread);
  }
}

}  // namespace assay::runtime
