#pragma once

#include <cstdint>

namespace assay {

/// What this process can still take: the least of the machine's free memory and swap, its control
/// group's limit, and its limit on addresses.
int64_t available_memory();

}  // namespace assay
