// A child of fork() has only the thread that called it. These let objects notice that.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

namespace assay {

/// A number that is never 0, and is larger in a child than it was in the parent.
uint32_t fork_generation();

/// A lock that a child can take even if another thread held it at the fork.
class TurnLock {
 public:
  /// Waits, and can be interrupted. Returns true if the last holder was lost to a fork.
  bool lock();
  void unlock() { holder_.store(0, std::memory_order_release); }
  bool is_held() const { return holder_.load(std::memory_order_relaxed) != 0; }

 private:
  std::atomic<uint32_t> holder_ = 0;  // Its generation.
};

/// An object that threads use in turns. One that a thread was using at a fork may be half changed,
/// so the child leaves it alone, undestroyed, and gets a new one.
template <class T>
class InTurns {
 public:
  explicit InTurns(std::unique_ptr<T> object) : object_(std::move(object)) {}
  InTurns(const InTurns&) = delete;
  ~InTurns() {
    if (lock_.is_held()) abandon();
  }

  /// Returns `work(object)`. `replace()` gives the new object in such a child.
  template <class Work, class Replace>
  auto use(const Work& work, const Replace& replace) {
    if (lock_.lock()) abandon();
    const std::scoped_lock turn(std::adopt_lock, lock_);
    if (!object_) object_ = replace();
    return work(*object_);
  }

 private:
  void abandon() { [[maybe_unused]] const T* leaked = object_.release(); }

  TurnLock lock_;
  std::unique_ptr<T> object_;
};

}  // namespace assay
