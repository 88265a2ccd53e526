#include "ops/families/window.h"

namespace assay::ops {

int64_t check_window(Check& check, const WindowAxis& axis) {
  check.error_if(axis.pad_before < 0 || axis.pad_after < 0,
                 "pad must not be negative, but is {} and {}", axis.pad_before, axis.pad_after);
  return check_cropping_window(check, axis);
}

int64_t check_cropping_window(Check& check, const WindowAxis& axis) {
  check.error_if(axis.kernel < 1, "the kernel size must be at least 1, but is {}", axis.kernel);
  check.error_if(axis.stride < 1, "stride must be at least 1, but is {}", axis.stride);
  check.error_if(axis.dilation < 1, "dilation must be at least 1, but is {}", axis.dilation);
  check.level_check("the kernel size times its dilation",
                    checked_multiply(axis.kernel, axis.dilation), check.level().kernel);
  check.level_check("pad", std::max(axis.pad_before, axis.pad_after), check.level().kernel);
  check.level_check("stride", axis.stride, check.level().stride);

  const int64_t padded = checked_add(axis.input, checked_add(axis.pad_before, axis.pad_after));
  const int64_t extent = (axis.kernel - 1) * axis.dilation + 1;
  check.error_if((padded - extent) % axis.stride != 0,
                 "stride {} must divide the padded input size, {}, less the kernel's extent, {}",
                 axis.stride, padded, extent);
  return axis.outputs();
}

}  // namespace assay::ops
