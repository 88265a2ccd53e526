#include "base/interrupt.h"

#include <ctime>
#include <utility>

namespace assay {
namespace {

constexpr std::chrono::milliseconds kPeriod(100);

// The precise clock would add a few percent to a network of tiny layers.
#ifdef CLOCK_MONOTONIC_COARSE
constexpr clockid_t kClock = CLOCK_MONOTONIC_COARSE;
#else
constexpr clockid_t kClock = CLOCK_MONOTONIC;
#endif

std::chrono::nanoseconds now() {
  timespec time{};
  clock_gettime(kClock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

thread_local InterruptScope* innermost = nullptr;

}  // namespace

InterruptScope::InterruptScope(void (*check)())
    : check_(check), next_check_(now() + kPeriod), outer_(std::exchange(innermost, this)) {}

InterruptScope::~InterruptScope() { innermost = outer_; }

void poll_interrupt() {
  InterruptScope* scope = innermost;
  if (scope == nullptr || now() < scope->next_check_) return;
  scope->check_();
  scope->next_check_ = now() + kPeriod;
}

}  // namespace assay
