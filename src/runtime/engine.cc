#include "runtime/engine.h"

#include <chrono>

#include "base/fail.h"
#include "base/interrupt.h"

namespace assay::runtime {

void Runner::run(std::span<const ops::Operand> inputs, std::span<const ops::Operand> outputs,
                 std::span<double> seconds) {
  seconds_ = seconds;
  iterations_ = 0;
  call(0, inputs, outputs);
}

bool Runner::read_variable(int variable, const ops::Operand& destination) {
  return resources_.variables.read(variable, destination);
}

void Runner::write_variable(int variable, const ops::Operand& source) {
  resources_.variables.write(variable, source);
}

void Runner::count_iteration() {
  poll_interrupt();
  if (++iterations_ <= resources_.limits.loop_iterations) return;
  fail<LimitError>("the run's loops and branches exceed the limit of {} iterations",
                   resources_.limits.loop_iterations);
}

void Runner::for_each_step(int subgraph, size_t count, FunctionRef<void(size_t)> run_step) {
  using Clock = std::chrono::steady_clock;
  const bool timed = subgraph == 0 && !seconds_.empty();
  for (size_t step = 0; step < count; ++step) {
    poll_interrupt();
    const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
    run_step(step);
    if (timed) seconds_[step] += std::chrono::duration<double>(Clock::now() - start).count();
  }
}

}  // namespace assay::runtime
