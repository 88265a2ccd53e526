// The tensors of a problem, between their types and layouts and those that operators take.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "formats/benchdnn/descriptor.h"
#include "formats/benchdnn/tag.h"
#include "ops/builder.h"

namespace assay::formats::benchdnn {

/// Makes up the values of a tensor: 8-bit integers over their whole range, floats from -1 to 1.
using Draw = FunctionRef<Tensor(DType, const Shape&)>;

/// A tensor as the problem states it.
struct ProblemTensor {
  std::string name;
  DType dtype;
  /// Channels last.
  Shape shape;
  Tag tag;
  /// If not 0, the tag has an axis for this many groups, which are a part of axis 0 of `shape`.
  int64_t groups = 0;
  /// Matrices have their axes in oneDNN's order already.
  bool is_image = true;
};

/// Inside the graph every tensor is channels-last, and uint8 is held as int8.
class OperandBuilder : public ops::Builder {
 public:
  OperandBuilder(graph::Graph& graph, Draw draw) : Builder(graph), draw_(draw) {}

  ValueId add_input(const ProblemTensor& operand);
  ValueId add_drawn(const ProblemTensor& operand);
  void add_output(const ProblemTensor& operand, ValueId value);

  /// `count` numbers from `low` to `high`.
  std::vector<double> draw_reals(int64_t count, double low, double high) const;

  /// For an integer type the values are truncated.
  ValueId constant_of(DType dtype, const std::vector<double>& values, const Shape& shape);
  /// The same along the last of `rank` axes.
  ValueId channel_constant(DType dtype, const std::vector<double>& values, int rank);

  /// `value` has the type `from`. Floats become integers by rounding to even and saturating.
  ValueId convert(ValueId value, DType from, DType to);

  /// Turns the bits of a uint8 into those of the int8 that is 128 less, and back.
  ValueId flip_sign(ValueId value);

 private:
  ValueId to_channels_last(const ProblemTensor& operand, ValueId stored);

  Draw draw_;
};

}  // namespace assay::formats::benchdnn
