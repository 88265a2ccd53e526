#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/function_ref.h"
#include "kernels/target.h"

namespace assay::testing {

/// Calls `body` with each runnable instruction set forced in turn. Failures name the set.
inline void for_each_target(FunctionRef<void()> body) {
  struct Restore {
    ~Restore() { kernels::force_target(""); }
  } const restore;
  for (const std::string& target : kernels::runnable_targets()) {
    SCOPED_TRACE(target);
    kernels::force_target(target);
    body();
  }
}

}  // namespace assay::testing
