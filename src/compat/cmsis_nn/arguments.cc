#include "compat/cmsis_nn/arguments.h"

#include <array>
#include <cstdio>

namespace assay::cmsis_nn {
namespace {

// Of a fixed size, so that keeping a message cannot fail.
thread_local std::array<char, 512> last_error;

void remember(const char* function, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s: %s", function, message);
}

}  // namespace

arm_cmsis_nn_status status_of_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const UnsupportedError& error) {
    remember(function, error.what());
    return ARM_CMSIS_NN_NO_IMPL_ERROR;
  } catch (const Error& error) {
    remember(function, error.what());
    return std::string_view(error.what()).ends_with("out of memory") ? ARM_CMSIS_NN_FAILURE
                                                                     : ARM_CMSIS_NN_ARG_ERROR;
  } catch (const std::exception& error) {
    remember(function, error.what());
    return ARM_CMSIS_NN_FAILURE;
  }
}

int64_t count_of(std::string_view what, std::initializer_list<int64_t> sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    require(size > 0, "each size of {} must be positive, but one is {}", what, size);
    require(size <= INT32_MAX && count * size <= INT32_MAX, "{} has 2^31 elements or more", what);
    count *= size;
  }
  return count;
}

}  // namespace assay::cmsis_nn

const char* assay_cmsis_nn_last_error() { return assay::cmsis_nn::last_error.data(); }
