#include "runtime/thread_pool.h"

#include <hwy/cache_control.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/fork.h"
#include "base/interrupt.h"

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

class ThreadPool::Crew {
 public:
  explicit Crew(int threads) : threads_(threads), shares_(threads) {
    try {
      for (int thread = 1; thread < threads; ++thread)
        helpers_.emplace_back(&Crew::serve, this, thread);
    } catch (const std::system_error& error) {
      stop();
      fail<LimitError>("cannot start {} threads: {}", threads, error.what());
    }
  }
  Crew(const Crew&) = delete;
  ~Crew() { stop(); }

  bool is_lost() const { return generation_ != fork_generation(); }

  void run(int64_t tasks, FunctionRef<void(int64_t, int)> work) {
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
      attempt(poll_interrupt);
      std::this_thread::yield();
    }
    if (!failed_.load(std::memory_order_relaxed)) return;
    failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  static constexpr size_t kCacheLine = 64;

  // One thread's share of a job. Having the same share of each layer keeps its data in its cache.
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> unclaimed = 0;
    int64_t end = 0;
  };

  // The first exception of a job ends it, and is thrown again once all threads have left it.
  template <class Work>
  void attempt(const Work& work) {
    if (failed_.load(std::memory_order_relaxed)) return;
    try {
      work();
    } catch (const std::exception&) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void take_tasks(int thread) {
    int64_t finished = 0;
    for (int i = 0; i < threads_; ++i) {
      Share& share = shares_[(thread + i) % threads_];
      while (share.unclaimed.load(std::memory_order_relaxed) > 0) {
        // A claim keeps its job open, so `work_` and `end` belong to that job.
        const int64_t left = share.unclaimed.fetch_sub(1, std::memory_order_acquire);
        if (left <= 0) break;
        attempt([&] { (*work_)(share.end - left, thread); });
        ++finished;
      }
    }
    if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
  }

  void serve(int thread) {
    // A helper leaves a long task when another thread has ended the job.
    static thread_local const Crew* own = nullptr;
    own = this;
    const InterruptScope scope([] {
      if (own->failed_.load(std::memory_order_relaxed)) throw Error("the job has ended");
    });
    for (uint32_t seen = 0; !stopping_;) {
      if (!spin_until([&] { return job_.load(std::memory_order_relaxed) != seen; }))
        job_.wait(seen);
      seen = job_;
      take_tasks(thread);
    }
  }

  void stop() {
    stopping_ = true;
    ++job_;
    job_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  int threads_;
  uint32_t generation_ = fork_generation();
  std::vector<Share> shares_;
  const FunctionRef<void(int64_t, int)>* work_ = nullptr;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  alignas(kCacheLine) std::atomic<int64_t> unfinished_ = 0;
  alignas(kCacheLine) std::atomic<uint32_t> job_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> helpers_;
};

ThreadPool::ThreadPool(int threads)
    : threads_(threads), crew_(threads > 1 ? std::make_unique<Crew>(threads) : nullptr) {}

ThreadPool::~ThreadPool() { drop_lost_crew(); }

// Its threads stayed in the parent, so they can be neither joined nor destroyed.
void ThreadPool::drop_lost_crew() {
  if (!crew_ || !crew_->is_lost()) return;
  [[maybe_unused]] const Crew* leaked = crew_.release();
}

void ThreadPool::for_each(int64_t tasks, FunctionRef<void(int64_t, int)> work) {
  if (tasks <= 1 || threads_ == 1) {
    for (int64_t task = 0; task < tasks; ++task) work(task, 0);
    return;
  }
  drop_lost_crew();
  if (!crew_) crew_ = std::make_unique<Crew>(threads_);
  crew_->run(tasks, work);
}

}  // namespace assay::runtime
