#pragma once

#include <cstdint>

namespace assay::ops {

/// Where a REAL_RESCALE saturates. That leaves room to add a zero point, and is still far beyond
/// any type that results are narrowed to.
inline constexpr int32_t kRealRescaleBound = 1 << 28;

}  // namespace assay::ops
