#include "base/fork.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/interrupt.h"

namespace assay {
namespace {

std::atomic<uint32_t> generation = 1;

[[maybe_unused]] const int registration = pthread_atfork(nullptr, nullptr, [] { ++generation; });

}  // namespace

uint32_t fork_generation() { return generation.load(std::memory_order_relaxed); }

bool TurnLock::lock() {
  using std::chrono::microseconds;
  const uint32_t ours = fork_generation();
  for (microseconds pause(10);; pause = std::min(2 * pause, microseconds(1000))) {
    const uint32_t last = holder_.exchange(ours, std::memory_order_acquire);
    if (last != ours) return last != 0;
    poll_interrupt();
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace assay
