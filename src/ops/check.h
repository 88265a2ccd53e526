#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "assay/options.h"
#include "ops/call.h"

namespace assay::ops {

/// The maxima of a TOSA level.
struct LevelLimits {
  int64_t rank;
  int64_t kernel;
  int64_t stride;
  int64_t scale;
  int64_t log2_size;
  int64_t nesting;
  int64_t tensor_list_size;
  int64_t shape_length;
};

const LevelLimits& limits_of(Level level);

/// What checking finds out beside errors.
struct Findings {
  /// Profiles, extensions, "1.1" and kExtra.
  std::set<std::string, std::less<>> needs;
  /// The first level check, or REQUIRE on shapes, that failed. It counts only if the graph has no
  /// error.
  std::string unpredictable;
};

/// In place of a node, for the rules that belong to none.
inline const graph::Node kNoNode;

/// The checking of one node, whose operands have the types of its signature.
class Check : public Site {
 public:
  Check(graph::Graph& graph, const graph::Node& node, std::span<const Operand> inputs, Level level,
        Findings& findings)
      : Site(graph, node, inputs),
        values_(graph.values),
        level_(limits_of(level)),
        findings_(findings) {}

  /// "weight" for input 1 of a convolution.
  std::string_view input_name(size_t index) const;

  /// An ERROR_IF on an input's rank, or on its shape, where kUnknownDimension matches any.
  void expect_rank(size_t input, int rank) const { expect_rank(input, rank, rank); }
  void expect_rank(size_t input, int lowest, int highest) const;
  void expect_shape(size_t input, const Shape& shape) const;

  /// The values of an input of type shape, which are always known. There must be `count`.
  std::span<const int64_t> shape_operand(size_t input, int64_t count = kUnknownDimension) const;

  /// A list attribute, which must have `count` entries.
  const std::vector<int64_t>& list(const graph::Key<attr::List>& key, int64_t count) const;

  /// The attribute "axis", which must be an axis of input 0.
  int axis() const;

  /// Gives an output its shape. An ERROR_IF if the graph declares another.
  void infer(const Shape& shape, size_t output = 0);

  const LevelLimits& level() const { return level_; }

  /// The specification's LEVEL_CHECK(value <= limit).
  void level_check(std::string_view what, int64_t value, int64_t limit) {
    if (value > limit) beyond_level(what, value, limit);
  }

  /// Records a broken rule of TOSA's that checking can go on after, as a level check does.
  void unpredictable(std::string_view rule);

  /// Records a need, as in TypeRule, that follows from an attribute or a shape.
  void needs(std::string_view what);

 private:
  void beyond_level(std::string_view what, int64_t value, int64_t limit);

  std::vector<graph::Value>& values_;
  const LevelLimits& level_;
  Findings& findings_;
};

}  // namespace assay::ops
