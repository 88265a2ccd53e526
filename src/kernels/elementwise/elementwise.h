#pragma once

#include <memory>

#include "kernels/elementwise/program.h"
#include "kernels/kernel.h"

namespace assay::kernels {

/// Runs `program` tile by tile: an instruction is a loop over a tile, and the values in between
/// stay in the first-level cache.
std::unique_ptr<Kernel> make_elementwise(const Program& program, int threads);

}  // namespace assay::kernels
