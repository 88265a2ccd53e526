// Lets a caller stop long work on its own thread, as Python does on Ctrl-C.
#pragma once

#include <chrono>
#include <cstdint>

namespace assay {

/// While it lives, work on this thread calls `check` about ten times a second. What that throws
/// ends the work.
class InterruptScope {
 public:
  explicit InterruptScope(void (*check)());
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  friend void poll_interrupt();

  void (*check_)();
  std::chrono::nanoseconds next_check_;
  InterruptScope* outer_;
};

/// Marks a place where the work can stop. It takes a few nanoseconds.
void poll_interrupt();

/// The same for a loop over elements, at one offset in 65,536.
inline void poll_interrupt_at(int64_t offset) {
  if ((offset & 0xFFFF) == 0xFFFF) [[unlikely]]
    poll_interrupt();
}

}  // namespace assay
