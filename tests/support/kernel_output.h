#pragma once

#include <type_traits>
#include <vector>

#include "kernels/element.h"
#include "support/guarded_buffer.h"
#include "support/run_kernel.h"

namespace assay::testing {

template <class T>
inline constexpr kernels::Element kElementOf =
    std::is_floating_point_v<T> ? kernels::Element::kFloat32
    : sizeof(T) == 1            ? kernels::Element::kInt8
    : sizeof(T) == 2            ? kernels::Element::kInt16
    : sizeof(T) == 4            ? kernels::Element::kInt32
                                : kernels::Element::kInt64;

/// The one output of `kernel`, of `count` elements. Every operand ends at an unmapped page.
template <class Output, class... Inputs>
std::vector<Output> kernel_output(const kernels::Kernel& kernel, size_t count, int threads,
                                  const std::vector<Inputs>&... inputs) {
  const GuardedBuffer<Output> output(count);
  run_kernel(kernel, {GuardedBuffer<Inputs>(inputs).data()...}, {output.data()}, threads);
  return output.to_vector();
}

}  // namespace assay::testing
