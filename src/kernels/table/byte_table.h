#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace assay::kernels {

using ByteTable = std::array<int8_t, 256>;

/// y[i] = table[x[i] + 128], on `count` int8 values. Input: x. Output: y.
std::unique_ptr<Kernel> make_byte_table(const ByteTable& table, int64_t count);

}  // namespace assay::kernels
