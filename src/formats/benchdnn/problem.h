#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/benchdnn/attributes.h"
#include "formats/benchdnn/descriptor.h"
#include "formats/benchdnn/matrices.h"
#include "formats/benchdnn/tag.h"

namespace assay::formats::benchdnn {

enum class Direction { kForward, kBackwardData, kBackwardWeights };

/// One combination of the options' values.
struct Settings {
  Direction direction = Direction::kForward;
  /// Whether the direction has a bias, which is then float32.
  bool implies_bias = true;
  std::optional<DType> stated_bias_type;
  /// The bias varies along those of oneDNN's axes whose bits are set.
  int64_t bias_mask = 2;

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

struct Driver;
using Sizes = std::variant<Descriptor, Matrices>;

struct Problem {
  const Driver* driver = nullptr;
  Sizes sizes;
  std::shared_ptr<const Settings> settings;

  /// Returns `ask(sizes)`, for what both kinds answer.
  template <class Ask>
  decltype(auto) with_sizes(const Ask& ask) const {
    return std::visit(ask, sizes);
  }

  std::string name() const {
    return with_sizes([](const auto& any) { return any.name; });
  }
  /// Of the source, the weights and the destination. Images have their channels last.
  std::array<Shape, 3> shapes() const {
    return with_sizes([](const auto& any) {
      return std::array{any.source_shape(), any.weight_shape(), any.destination_shape()};
    });
  }
  double operations() const {
    return with_sizes([](const auto& any) { return any.operations(); });
  }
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
  /// What --perf-template gave, if anything.
  std::optional<std::string> perf_template;
  /// Whether to end with benchdnn's own line of counts.
  bool prints_counts = false;
};

}  // namespace assay::formats::benchdnn
