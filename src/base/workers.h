#pragma once

#include <cstdint>

#include "base/function_ref.h"

namespace assay {

/// The threads of one run. The caller is thread 0.
class Workers {
 public:
  virtual ~Workers() = default;

  virtual int threads() const = 0;

  /// Calls `work(task, thread)` once for each task below `tasks`, and returns when all are done.
  /// It costs about a microsecond unless `tasks` is 1, which runs inline.
  /// If `work` throws, as an interrupt does, other tasks may be left undone.
  virtual void for_each(int64_t tasks, FunctionRef<void(int64_t task, int thread)> work) = 0;
};

}  // namespace assay
