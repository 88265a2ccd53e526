// Assay's extra operators in terms of TOSA's, with the same bits.
#include "base/fixed_math.h"
#include "base/sizes.h"
#include "ops/expression.h"
#include "ops/unrolled_lstm.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace assay::passes {
namespace {

using graph::kNone;
using graph::Node;
using graph::ValueId;
using ops::Expr;

Expr operand(Rewriter& rewriter, const Node& node, size_t input) {
  return {rewriter.builder(), node.inputs[input]};
}

ValueId expand_wide_table(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kWideTable) return kNone;
  return operand(rewriter, node, 1)
      .gather(0, operand(rewriter, node, 0).cast(DType::kInt32) + 32768)
      .id();
}

// This many exponentials, in Q12.19, cannot overflow.
constexpr int64_t kMostExponentials = 4095;

// The sum of each row. In long rows it may stop at 512, from where every int8 share is 0.
Expr sum_exponentials(Expr terms) {
  for (int64_t group = kMostExponentials; terms.dim(1) > group; group = 7) {
    const int64_t rows = terms.dim(0), groups = divide_up(terms.dim(1), group);
    terms = terms.pad(1, 0, groups * group - terms.dim(1), 0).reshape({rows, groups, group});
    terms = minimum(terms.reduce(Op::kReduceSum, 2), terms.like(1 << 28)).reshape({rows, groups});
  }
  return terms.reduce(Op::kReduceSum, 1);
}

// fixed_reciprocal's fraction, for a number whose top bit is set.
Expr reciprocal_fraction(const Expr& normal) {
  const Expr divisor = binary(Op::kLogicalRightShift, normal, normal.like(1));
  Expr guess = multiply(divisor, divisor.like(FixedMath::kGuessSlope), 31) + FixedMath::kFirstGuess;
  for (int step = 0; step < FixedMath::kNewtonSteps; ++step) {
    guess = guess + multiply(guess, guess.like(1 << 29) - multiply(divisor, guess, 31), 31) * 4;
  }
  // Doubles it, with saturation.
  const Expr half = minimum(guess, guess.like(1 << 30));
  return half + minimum(half, half.like((1 << 30) - 1));
}

ValueId expand_softmax(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kQuantizedSoftmax) return kNone;
  const Expr input = operand(rewriter, node, 0);
  const DType dtype = rewriter.type(node.outputs[0]).dtype;
  if (dtype != DType::kInt8 && input.dim(-1) > kMostExponentials) return kNone;
  const Expr rows = input.reshape({-1, input.dim(-1)}).cast(DType::kInt32);
  const Expr exponentials =
      operand(rewriter, node, 1).gather(0, rows.reduce(Op::kReduceMax, 1) - rows);
  const Expr sums = sum_exponentials(shift_right_rounded(exponentials, rows.like(12)));
  const Expr zeros = sums.apply(Op::kClz);
  const Expr shares = multiply(reciprocal_fraction(shift_left(sums, zeros)), exponentials, 31);
  const Expr shift = zeros.like(43 - bits_of(dtype)) - zeros, widest = zeros.like(31);
  const Expr steps = select(greater(shift, widest), zeros.like(0),
                            shift_right_rounded(shares, minimum(shift, widest)));
  return (steps + static_cast<double>(graph::lowest_integer(dtype)))
      .rescale(dtype, {})
      .reshape(input.shape())
      .id();
}

ValueId expand_grouped_convolution(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kGroupedConv) return kNone;
  const Expr input = operand(rewriter, node, 0), weights = operand(rewriter, node, 1),
             bias = operand(rewriter, node, 2);
  const Expr input_zp = operand(rewriter, node, 3), weight_zp = operand(rewriter, node, 4);
  const DType dtype = bias.dtype();
  const bool has_tosa_types =
      is_float(dtype) ? input.dtype() == dtype && weights.dtype() == dtype
                      : weights.dtype() == DType::kInt8 &&
                            (input.dtype() == DType::kInt16) == (dtype == DType::kInt48);
  if (!has_tosa_types || input.rank() < 4) return kNone;
  const auto convolve = [&](const Expr& images, const Expr& filters, const Expr& offsets) {
    return images.apply(input.rank() == 4 ? Op::kConv2d : Op::kConv3d,
                        {filters, offsets, input_zp, weight_zp}, dtype, node.attributes);
  };

  const int64_t groups = node.attributes.get(attr::kGroups);
  const int64_t inputs = weights.dim(-1), outputs = weights.dim(0) / groups;
  std::vector<Expr> parts;
  for (int64_t group = 0; group < groups; ++group) {
    const Expr filters = weights.slice(0, group * outputs, outputs);
    if (dtype == DType::kInt48) {
      // TOSA cannot join int48, so each group's weights are widened to all input channels.
      Shape padding(2 * filters.rank() - 2, 0);
      padding.insert(padding.end(), {group * inputs, (groups - 1 - group) * inputs});
      parts.push_back(filters.pad(padding, weight_zp));
    } else {
      parts.push_back(convolve(input.slice(-1, group * inputs, inputs), filters,
                               bias.size() == 1 ? bias : bias.slice(0, group * outputs, outputs)));
    }
  }
  return (dtype == DType::kInt48 ? convolve(input, concatenate(parts, 0), bias)
                                 : concatenate(parts, -1))
      .id();
}

ValueId expand_lstm(Rewriter& rewriter, const Node& node) {
  if (node.op != Op::kQuantizedLstm) return kNone;
  using In = ops::LstmInput;
  const auto input = [&](size_t index) { return operand(rewriter, node, index); };
  const ops::LstmSpec spec = ops::LstmSpec::of(node.attributes);
  const ops::IntegerLstmCell cell(
      spec, {input(In::kInputWeights), input(In::kRecurrentWeights), input(In::kBias),
             input(In::kLogistic), input(In::kGateTanh), input(In::kCellTanh)});
  const auto [output, state] =
      cell.unroll(input(In::kSequence), spec.time_axis, {input(In::kHidden), input(In::kCell)});
  rewriter.builder().add({Op::kIdentity, {state.hidden.id()}, {node.outputs[1]}});
  rewriter.builder().add({Op::kIdentity, {state.cell.id()}, {node.outputs[2]}});
  return output.id();
}

}  // namespace

void expand_extra_operators(graph::Graph& graph) {
  Rewriter::apply(graph, {expand_lstm});  // First, since it makes WIDE_TABLEs.
  Rewriter::apply(graph, {expand_wide_table, expand_softmax, expand_grouped_convolution});
}

}  // namespace assay::passes
