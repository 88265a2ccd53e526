// Quads in a tile that fills 32 registers: six pixels by two neighbouring panels. Its sums are
// requantized where they are, and a pixel's outputs are stored as one vector. That matters in a
// short window, where finishing takes as long as multiplying.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/conv/loops/multiply.h"
#include "kernels/conv/output/output_stage.h"

namespace assay::kernels::conv {

inline constexpr int64_t kWideTilePixels = 6;

/// Both panels have two vectors, and exact float scales.
struct WidePanels {
  std::array<const std::byte*, 2> initial;
  std::array<const std::byte*, 2> weights;
  std::array<int64_t, 2> first_scale;
  Block output;
};

/// Of the product it reads only what describes the inputs, of kWideTilePixels or more.
using WideLoop = void (*)(const Product&, const WidePanels&, const Finish&);

/// Null if the active instruction set has no float scales.
WideLoop wide_loop(const Finish& finish);

/// Whether it has the registers and the dot products. Without them the loop is correct but slow.
bool suits_wide_tiles();

}  // namespace assay::kernels::conv
