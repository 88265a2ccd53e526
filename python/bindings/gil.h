#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "base/interrupt.h"

namespace assay::python {

/// While it lives, Python's other threads run. On the main thread so do the handlers of signals,
/// and what one raises, such as KeyboardInterrupt, ends the work.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

 private:
  std::optional<InterruptScope> signals_;
  PyThreadState* state_;
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

}  // namespace assay::python
