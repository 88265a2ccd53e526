#pragma once

#include <cstdint>
#include <memory>

#include "kernels/kernel.h"

namespace assay::kernels {

/// y[i] = table[x[i] + 32768], on `count` int16 values. Inputs: x, table. Output: y.
std::unique_ptr<Kernel> make_word_table(int64_t count);

}  // namespace assay::kernels
