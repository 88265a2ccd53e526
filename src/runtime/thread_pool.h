#pragma once

#include <cstdint>
#include <memory>

#include "base/workers.h"

namespace assay::runtime {

/// The threads of one session. They spin between jobs and sleep only after a pause, so a run wakes
/// them once. The caller takes every task that nobody has claimed, so it never waits for a sleeper.
/// In a child of fork(), the first job starts new ones.
class ThreadPool : public Workers {
 public:
  /// `threads` includes the caller. Throws LimitError if the system refuses one.
  explicit ThreadPool(int threads);
  ~ThreadPool() override;

  int threads() const override { return threads_; }
  void for_each(int64_t tasks, FunctionRef<void(int64_t task, int thread)> work) override;

 private:
  class Crew;

  void drop_lost_crew();

  int threads_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace assay::runtime
