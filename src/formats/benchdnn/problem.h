#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/benchdnn/attributes.h"
#include "formats/benchdnn/descriptor.h"
#include "formats/benchdnn/tag.h"

namespace assay::formats::benchdnn {

enum class Direction { kForward, kBackwardData, kBackwardWeights };

/// One combination of the options' values.
struct Settings {
  Direction direction = Direction::kForward;
  /// Whether the direction has a bias, which is then float32.
  bool implies_bias = true;
  std::optional<DType> stated_bias_type;

  DType source_type = DType::kFloat32;
  DType weight_type = DType::kFloat32;
  DType destination_type = DType::kFloat32;
  Tag source_tag;
  Tag weight_tag;
  Tag destination_tag;

  Parameters scales = kUnitScales;
  Parameters zero_points;
  std::vector<PostOp> post_ops;

  /// In place of the descriptor's, unless it is 0.
  int64_t batch = 0;

  /// The options that give these settings, one a word.
  std::vector<std::string> words;
  /// Why its problems cannot run; empty if they can.
  std::string skip_reason;

  std::optional<DType> bias_type() const {
    return implies_bias ? DType::kFloat32 : stated_bias_type;
  }
};

struct Problem {
  Descriptor descriptor;
  std::shared_ptr<const Settings> settings;
};

/// What to do with the problems. benchdnn's --reset leaves it alone.
struct Mode {
  bool check = true;
  bool time = false;
  /// How long a problem is timed, unless `runs` fixes the number of runs.
  double max_milliseconds = 3000;
  int64_t runs = 0;
  /// The problems to leave out at the start.
  int64_t start = 0;
};

}  // namespace assay::formats::benchdnn
