// One operator of the file, as the function that lowers it sees it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "formats/tflite/encoding.h"
#include "ops/operator.h"

namespace assay::formats::tflite {

class Scope;

/// The implementations whose results Assay gives: TFLite Micro, and LiteRT's reference kernels.
enum class Oracle { kTflm, kLitert };

/// The ways in which Assay follows a build of TFLite Micro. builds.cc says which build has each.
enum class Quirk {
  kNone,
  kFloat32Multipliers,
  kNarrowSums,
  kWideSums,
  kNegativeMultiplier,
  kIgnoresActivation,
  kIgnoresCenters,
  kForgetsState,
  kWrapsState,
  kTransposesAnyway,
};

/// Rounds the result of one operation on scales as a build does.
struct Precision {
  bool is_float32 = false;

  double operator()(double exact) const { return is_float32 ? static_cast<float>(exact) : exact; }
};

class LayerLowering {
 public:
  LayerLowering(Scope& scope, const OperatorEntry& op, size_t position, StatedParameters& derived);

  const OperatorEntry& op() const { return op_; }
  /// For a builtin that has the name of an operator of the graph.
  Op namesake() const { return *ops::op_named(op_.name); }
  const StatedParameters& stated() const { return op_.stated; }
  /// Where lowering notes the same parameters once it has worked them out.
  StatedParameters& derived() const { return derived_; }
  Scope& scope() const { return scope_; }
  ops::Builder& builder() const;

  /// An input's or output's index among the subgraph's tensors. Throws GraphError if it is absent.
  int input_index(size_t input) const;
  int output_index(size_t output) const;

  bool has_input(size_t input) const {
    return input < op_.inputs.size() && op_.inputs[input] != kAbsent;
  }
  Input input(size_t input = 0) const;
  std::optional<Input> optional_input(size_t input) const;
  std::optional<Expr> optional_value(size_t input) const;
  /// Of all inputs.
  std::vector<Expr> input_values() const;

  /// Whether an input's values follow from constants and shapes alone.
  bool is_known(size_t input) const;
  /// Whether the output takes the shape that the file declares, in place of one from that input.
  bool takes_declared_shape(size_t input) const;
  /// An input's elements as the file has them. Unless they are known, each run asks for them first.
  Bytes values(size_t input) const;
  /// The same as integers, of which there must be `count`.
  std::vector<int64_t> integers(size_t input, int64_t count = kUnknownDimension) const;

  Encoding output(size_t output = 0) const;
  void set_output(const Expr& value, size_t output = 0) const;
  /// The first output, once it is set.
  Expr result() const;

  int64_t option(std::string_view name, int64_t absent = 0) const;
  float real_option(std::string_view name) const;
  std::vector<int64_t> list_option(std::string_view name) const;
  Activation activation() const;

  /// Whom this layer is exact to, and how that rounds a product with a Multiplier.
  Oracle oracle() const { return oracle_; }
  Rounding rounding() const;
  Arithmetic arithmetic() const;
  bool has(Quirk quirk) const;
  Precision precision() const { return {has(Quirk::kFloat32Multipliers)}; }

  /// Records that `oracle` has no result for `what`. If it was to be followed, the other is now.
  void refused_by(Oracle oracle, std::string_view what);
  /// Records that neither has one, and that the result is rounded from float64.
  void refused_by_both(std::string_view what) const;
  /// The same, where that holds only for some values of the inputs.
  void values_refused_by_both(std::string_view what) const;
  /// Records that the oracle's result, which is followed, is poor: "TFLite Micro <fault>".
  void follows_fault(std::string_view fault) const;
  /// Records any other fault.
  void warn(const std::string& message) const;

  /// Throws LimitError if a tensor of int32 with this shape would be too large.
  void check_size(const Shape& shape) const;

 private:
  Scope& scope_;
  const OperatorEntry& op_;
  size_t position_;
  StatedParameters& derived_;
  Oracle oracle_;
};

/// Throws GraphError unless `condition` holds.
template <class... Args>
void expect(bool condition, fmt::format_string<Args...> rule, Args&&... values) {
  if (!condition) fail<GraphError>(rule, std::forward<Args>(values)...);
}

void expect_rank(const Input& input, int lowest, int highest);
inline void expect_rank(const Input& input, int rank) { expect_rank(input, rank, rank); }
void expect_same_type(const Encoding& a, const Encoding& b);

}  // namespace assay::formats::tflite
