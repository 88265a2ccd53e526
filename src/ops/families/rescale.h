#pragma once

#include <optional>
#include <vector>

#include "base/fixed_point.h"
#include "graph/graph.h"
#include "ops/call.h"

namespace assay::ops {

/// The operands and attributes of a RESCALE.
struct RescaleSpec {
  /// One, or one for each position of the last axis.
  std::vector<Scale> scales = {Scale{}};
  Rounding rounding = Rounding::kSingle;
  /// The zero point of unsigned data is not negative.
  int64_t input_zp = 0;
  int64_t output_zp = 0;
  /// If not, the multipliers have 16 bits.
  bool scale32 = true;
  bool input_unsigned = false;
  bool output_unsigned = false;

  bool operator==(const RescaleSpec&) const = default;
};

/// Of a checked RESCALE whose parameters are constants that meet their REQUIREs; else nothing.
std::optional<RescaleSpec> constant_rescale(const graph::Graph& graph, const graph::Node& node);

enum class Extreme { kLowest, kHighest };

/// The loop of RESCALE, giving one end of the range of results that INEXACT_ROUND allows.
void run_inexact_rescale(const Call& call, Extreme extreme);

}  // namespace assay::ops
