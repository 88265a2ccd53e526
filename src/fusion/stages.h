// The nodes that finish a result: a change of scale, and a clamp.
#pragma once

#include <cmath>
#include <optional>

#include "fusion/cover.h"
#include "ops/families/rescale.h"

namespace assay::fusion {

/// Whether a stage may begin with RESHAPEs, which move no data but change what the axes are.
enum class Reshapes { kStop, kPass };

/// The `op` node that alone reads `value`, as the last node of a stage.
std::optional<Stage> match_reader(const Cover& cover, graph::ValueId value, Op op,
                                  Reshapes reshapes);

/// A RESCALE whose parameters are constants that meet their REQUIREs.
struct RescaleStage : Stage {
  ops::RescaleSpec spec;
  DType dtype = DType::kInt8;  ///< Of its output.
};

std::optional<RescaleStage> match_rescale(const Cover& cover, graph::ValueId value,
                                          Reshapes reshapes = Reshapes::kStop);

struct Bounds {
  double min = -HUGE_VAL;
  double max = HUGE_VAL;
};

/// A CLAMP that a NaN passes, unless the values are integers.
struct ClampStage : Stage {
  Bounds bounds;
};

std::optional<ClampStage> match_clamp(const Cover& cover, graph::ValueId value,
                                      Reshapes reshapes = Reshapes::kStop);

}  // namespace assay::fusion
