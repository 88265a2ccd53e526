// --attr-scales, --attr-zero-points and --attr-post-ops.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/dtype.h"
#include "formats/benchdnn/tag.h"

namespace assay::formats::benchdnn {

/// A scale or a zero point. Where there is one for each channel, the reader picks the values.
struct Parameter {
  double value = 0;
  bool per_channel = false;
  /// A mask that was given as a number, where it takes the rank to tell which axis that means.
  std::optional<int64_t> mask;

  bool operator==(const Parameter&) const = default;
};

struct Parameters {
  Parameter source;
  Parameter weights;
  Parameter destination;

  bool operator==(const Parameters&) const = default;
};

inline constexpr Parameters kUnitScales = {{1}, {1}, {1}};

struct PostOp {
  enum class Kind { kSum, kEltwise, kBinary, kPrelu };

  Kind kind = Kind::kEltwise;
  /// Without the prefixes and suffixes that make no difference going forward.
  std::string name;
  /// For a sum, the scale and the zero point.
  double alpha = 0;
  double beta = 0;

  /// The other operand. A sum's has the destination's type, unless it names another.
  std::optional<DType> dtype;
  /// It varies along those of oneDNN's axes whose bits are set.
  int64_t mask = 0;
  /// Whether a prelu's policy names the channels, whichever axis they are.
  bool per_channel = false;
  Tag tag;
  /// Of select's condition.
  int64_t condition_mask = 0;
};

/// A policy such as per_oc means another axis for matrices, whose channels are their columns.
enum class Policies { kOfImages, kOfMatrices };

Parameters parse_scales(std::string_view text, Policies policies);
Parameters parse_zero_points(std::string_view text, Policies policies);
std::vector<PostOp> parse_post_ops(std::string_view text);

}  // namespace assay::formats::benchdnn
