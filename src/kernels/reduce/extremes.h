// Looks through a whole tensor once, so that a strict run can prove a REQUIRE for it.
#pragma once

#include <cstdint>

#include "kernels/element.h"

namespace assay::kernels {

struct Extremes {
  int64_t lowest;
  int64_t highest;
};

/// Of one integer or more.
Extremes find_extremes(Element element, const void* data, int64_t count);

/// Of one float or more.
bool has_nan(Element element, const void* data, int64_t count);

}  // namespace assay::kernels
