#include "formats/benchdnn/post_ops.h"

#include <algorithm>
#include <limits>
#include <numbers>

namespace assay::formats::benchdnn {
namespace {

using ops::Expr;

// As in oneDNN, a NaN gives way to the other operand.
Expr max(Expr a, Expr b) {
  return binary(Op::kMaximum, a, b, {{attr::kNanMode, NanMode::kIgnore}});
}
Expr min(Expr a, Expr b) {
  return binary(Op::kMinimum, a, b, {{attr::kNanMode, NanMode::kIgnore}});
}
Expr clip(Expr x, double low, double high) { return min(max(x, x.like(low)), x.like(high)); }

Expr if_positive(Expr x, Expr otherwise) { return select(greater(x, x.like(0)), x, otherwise); }

// 1 or 0.
Expr compare(Op op, Expr a, Expr b, bool expected = true) {
  return select(binary(op, a, b), a.like(expected ? 1 : 0), a.like(expected ? 0 : 1));
}

// log(1 + exp(x)), in a form that does not overflow.
Expr softplus(Expr x) {
  return max(x, x.like(0)) + ((-x.apply(Op::kAbs)).apply(Op::kExp) + 1).apply(Op::kLog);
}

Expr gelu_tanh(Expr x) {
  constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * 0.5 * ((x * kRootOfTwoOverPi * (x * x * 0.044715 + 1)).apply(Op::kTanh) + 1);
}

Expr relu(Expr x, double slope) {
  if (slope != 0) return if_positive(x, x * slope);
  return x.clamp(0, std::numeric_limits<double>::infinity());
}

struct Eltwise {
  std::string_view name;
  Expr (*apply)(Expr x, double alpha, double beta);
};

constexpr Eltwise kEltwise[] = {
    {"abs", [](Expr x, double, double) { return x.apply(Op::kAbs); }},
    {"clip", clip},
    {"elu", [](Expr x, double a, double) { return if_positive(x, (x.apply(Op::kExp) - 1) * a); }},
    {"exp", [](Expr x, double, double) { return x.apply(Op::kExp); }},
    {"gelu_erf",
     [](Expr x, double, double) {
       return x * 0.5 * ((x * (1 / std::numbers::sqrt2)).apply(Op::kErf) + 1);
     }},
    {"gelu_tanh", [](Expr x, double, double) { return gelu_tanh(x); }},
    {"hardsigmoid", [](Expr x, double a, double b) { return clip(x * a + b, 0, 1); }},
    {"hardswish", [](Expr x, double a, double b) { return x * clip(x * a + b, 0, 1); }},
    {"linear", [](Expr x, double a, double b) { return x * a + b; }},
    {"log", [](Expr x, double, double) { return x.apply(Op::kLog); }},
    {"logistic", [](Expr x, double, double) { return x.apply(Op::kSigmoid); }},
    {"mish", [](Expr x, double, double) { return x * softplus(x).apply(Op::kTanh); }},
    {"pow", [](Expr x, double a, double b) { return binary(Op::kIeeePow, x, x.like(b)) * a; }},
    {"relu", [](Expr x, double a, double) { return relu(x, a); }},
    {"round", [](Expr x, double, double) { return x.apply(Op::kRoundTiesEven); }},
    {"soft_relu", [](Expr x, double a, double) { return divide(softplus(x * a), x.like(a)); }},
    {"sqrt", [](Expr x, double, double) { return x.apply(Op::kSqrt); }},
    {"square", [](Expr x, double, double) { return x * x; }},
    {"swish", [](Expr x, double a, double) { return x * (x * a).apply(Op::kSigmoid); }},
    {"tanh", [](Expr x, double, double) { return x.apply(Op::kTanh); }},
};

struct Binary {
  std::string_view name;
  Expr (*apply)(Expr x, Expr y);
};

constexpr Binary kBinary[] = {
    {"add", [](Expr x, Expr y) { return x + y; }},
    {"sub", [](Expr x, Expr y) { return x - y; }},
    {"mul", [](Expr x, Expr y) { return x * y; }},
    {"div", [](Expr x, Expr y) { return divide(x, y); }},
    {"max", max},
    {"min", min},
    {"eq", [](Expr x, Expr y) { return compare(Op::kEqual, x, y); }},
    {"ne", [](Expr x, Expr y) { return compare(Op::kEqual, x, y, false); }},
    {"ge", [](Expr x, Expr y) { return compare(Op::kGreaterEqual, x, y); }},
    {"gt", [](Expr x, Expr y) { return compare(Op::kGreater, x, y); }},
    {"le", [](Expr x, Expr y) { return compare(Op::kGreaterEqual, y, x); }},
    {"lt", [](Expr x, Expr y) { return compare(Op::kGreater, y, x); }},
};

template <class Row, size_t kCount>
const Row* row_named(const Row (&table)[kCount], std::string_view name) {
  const Row* row =
      std::find_if(table, table + kCount, [&](const Row& each) { return each.name == name; });
  return row == table + kCount ? nullptr : row;
}

}  // namespace

bool is_eltwise(std::string_view name) { return row_named(kEltwise, name) != nullptr; }
bool is_binary(std::string_view name) { return row_named(kBinary, name) != nullptr; }

Expr apply_eltwise(const PostOp& op, const Expr& x) {
  return row_named(kEltwise, op.name)->apply(x, op.alpha, op.beta);
}

Expr apply_with_operand(const PostOp& op, const Expr& x, const Expr& operand) {
  if (op.kind == PostOp::Kind::kSum) return x + (operand - op.beta) * op.alpha;
  if (op.kind == PostOp::Kind::kPrelu) return if_positive(x, x * operand);
  return row_named(kBinary, op.name)->apply(x, operand);
}

Expr apply_select(const Expr& condition, const Expr& x, const Expr& other) {
  return select(equal(condition, x.like(0)), other, x);
}

}  // namespace assay::formats::benchdnn
