#include "formats/benchdnn/post_ops.h"

#include <algorithm>
#include <numbers>

namespace assay::formats::benchdnn {
namespace {

Term node(const char* op, std::initializer_list<Term> inputs, DType dtype = DType::kFloat32,
          graph::Attributes attributes = {}) {
  std::vector<graph::ValueId> ids;
  for (const Term& input : inputs) ids.push_back(input.id);
  ops::Builder& builder = inputs.begin()->builder;
  return {builder, builder.add(op, std::move(ids), dtype, std::move(attributes))};
}

Term max(Term a, Term b) {
  return node("MAXIMUM", {a, b}, DType::kFloat32, {{"nan_mode", "IGNORE"}});
}
Term min(Term a, Term b) {
  return node("MINIMUM", {a, b}, DType::kFloat32, {{"nan_mode", "IGNORE"}});
}
Term clip(Term x, double low, double high) { return min(max(x, x.number(low)), x.number(high)); }

Term if_positive(Term x, Term otherwise) {
  return node("SELECT", {node("GREATER", {x, x.number(0)}, DType::kBool), x, otherwise});
}

// 1 or 0.
Term compare(const char* op, Term a, Term b, bool expected = true) {
  return node("SELECT", {node(op, {a, b}, DType::kBool), a.number(expected ? 1 : 0),
                         a.number(expected ? 0 : 1)});
}

// log(1 + exp(x)), in a form that does not overflow.
Term softplus(Term x) {
  return max(x, x.number(0)) + node("LOG", {node("EXP", {node("ABS", {x}) * -1}) + 1});
}

Term gelu_tanh(Term x) {
  constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * 0.5 * (node("TANH", {x * kRootOfTwoOverPi * (x * x * 0.044715 + 1)}) + 1);
}

Term relu(Term x, double slope) {
  if (slope != 0) return if_positive(x, x * slope);
  return {x.builder, x.builder.clamp(x.id, 0, std::numeric_limits<double>::infinity())};
}

struct Eltwise {
  std::string_view name;
  Term (*apply)(Term x, double alpha, double beta);
};

constexpr Eltwise kEltwise[] = {
    {"abs", [](Term x, double, double) { return node("ABS", {x}); }},
    {"clip", clip},
    {"elu", [](Term x, double a, double) { return if_positive(x, (node("EXP", {x}) + -1) * a); }},
    {"exp", [](Term x, double, double) { return node("EXP", {x}); }},
    {"gelu_erf",
     [](Term x, double, double) {
       return x * 0.5 * (node("ERF", {x * (1 / std::numbers::sqrt2)}) + 1);
     }},
    {"gelu_tanh", [](Term x, double, double) { return gelu_tanh(x); }},
    {"hardsigmoid", [](Term x, double a, double b) { return clip(x * a + b, 0, 1); }},
    {"hardswish", [](Term x, double a, double b) { return x * clip(x * a + b, 0, 1); }},
    {"linear", [](Term x, double a, double b) { return x * a + b; }},
    {"log", [](Term x, double, double) { return node("LOG", {x}); }},
    {"logistic", [](Term x, double, double) { return node("SIGMOID", {x}); }},
    {"mish", [](Term x, double, double) { return x * node("TANH", {softplus(x)}); }},
    {"pow", [](Term x, double a, double b) { return node("IEEE_POW", {x, x.number(b)}) * a; }},
    {"relu", [](Term x, double a, double) { return relu(x, a); }},
    {"round", [](Term x, double, double) { return node("ROUND_TIES_EVEN", {x}); }},
    {"soft_relu",
     [](Term x, double a, double) { return node("DIVIDE", {softplus(x * a), x.number(a)}); }},
    {"sqrt", [](Term x, double, double) { return node("SQRT", {x}); }},
    {"square", [](Term x, double, double) { return x * x; }},
    {"swish", [](Term x, double a, double) { return x * node("SIGMOID", {x * a}); }},
    {"tanh", [](Term x, double, double) { return node("TANH", {x}); }},
};

struct Binary {
  std::string_view name;
  Term (*apply)(Term x, Term y);
};

constexpr Binary kBinary[] = {
    {"add", [](Term x, Term y) { return x + y; }},
    {"sub", [](Term x, Term y) { return node("SUB", {x, y}); }},
    {"mul", [](Term x, Term y) { return x * y; }},
    {"div", [](Term x, Term y) { return node("DIVIDE", {x, y}); }},
    {"max", max},
    {"min", min},
    {"eq", [](Term x, Term y) { return compare("EQUAL", x, y); }},
    {"ne", [](Term x, Term y) { return compare("EQUAL", x, y, false); }},
    {"ge", [](Term x, Term y) { return compare("GREATER_EQUAL", x, y); }},
    {"gt", [](Term x, Term y) { return compare("GREATER", x, y); }},
    {"le", [](Term x, Term y) { return compare("GREATER_EQUAL", y, x); }},
    {"lt", [](Term x, Term y) { return compare("GREATER", y, x); }},
};

template <class Row, size_t kCount>
const Row* row_named(const Row (&table)[kCount], std::string_view name) {
  const Row* row =
      std::find_if(table, table + kCount, [&](const Row& each) { return each.name == name; });
  return row == table + kCount ? nullptr : row;
}

}  // namespace

Term Term::number(double value) const {
  return {builder, builder.real(DType::kFloat32, value, builder.type(id).rank())};
}

Term operator+(Term a, Term b) { return node("ADD", {a, b}); }

Term operator*(Term a, Term b) {
  return node("MUL", {a, b, {a.builder, a.builder.integer(DType::kInt8, 0)}});
}

Term operator+(Term a, double b) { return b == 0 ? a : a + a.number(b); }
Term operator*(Term a, double b) { return b == 1 ? a : a * a.number(b); }

bool is_eltwise(std::string_view name) { return row_named(kEltwise, name) != nullptr; }
bool is_binary(std::string_view name) { return row_named(kBinary, name) != nullptr; }

Term apply_eltwise(const PostOp& op, Term x) {
  return row_named(kEltwise, op.name)->apply(x, op.alpha, op.beta);
}

Term apply_with_operand(const PostOp& op, Term x, Term operand) {
  if (op.kind == PostOp::Kind::kSum) return x + (operand + -op.beta) * op.alpha;
  if (op.kind == PostOp::Kind::kPrelu) return if_positive(x, x * operand);
  return row_named(kBinary, op.name)->apply(x, operand);
}

Term apply_select(Term condition, Term x, Term other) {
  return node("SELECT", {node("EQUAL", {condition, x.number(0)}, DType::kBool), other, x});
}

}  // namespace assay::formats::benchdnn
