// Checks of what C callers pass, and the statuses that failed checks become.
#pragma once

#include <initializer_list>
#include <string_view>

#include "assay/cmsis_nn/Include/arm_nnfunctions.h"
#include "base/fail.h"

namespace assay::cmsis_nn {

/// In a handler: keeps the message for assay_cmsis_nn_last_error.
arm_cmsis_nn_status status_of_exception(const char* function) noexcept;

template <class Work>
arm_cmsis_nn_status guarded(const char* function, const Work& work) noexcept {
  try {
    work();
    return ARM_CMSIS_NN_SUCCESS;
  } catch (...) {
    return status_of_exception(function);
  }
}

template <class... Args>
void require(bool condition, fmt::format_string<Args...> rule, Args&&... values) {
  if (!condition) fail<InputError>(rule, std::forward<Args>(values)...);
}

template <class T>
T* given(T* pointer, std::string_view what) {
  if (pointer == nullptr) fail<InputError>("{} must not be NULL", what);
  return pointer;
}

/// The product of positive sizes. CMSIS-NN indexes with 32 bits, so it must fit those.
int64_t count_of(std::string_view what, std::initializer_list<int64_t> sizes);

}  // namespace assay::cmsis_nn
