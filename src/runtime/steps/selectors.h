#pragma once

#include "runtime/steps/step.h"

namespace assay::runtime {

std::optional<Step> select_convolution(const Selection& selection, int node);
std::optional<Step> select_matmul(const Selection& selection, int node);
std::optional<Step> select_reference_loop(const Selection& selection, int node);

/// Each is offered every free node before the next one is.
inline constexpr Selector kSelectors[] = {
    select_convolution,
    select_matmul,
    select_reference_loop,
};

}  // namespace assay::runtime
