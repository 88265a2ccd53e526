#include <functional>

#include "ops/bounds.h"
#include "ops/families.h"
#include "ops/families/numbers.h"

namespace assay::ops {
namespace {

// The elements along the axis that make one output.
struct Line {
  int64_t first;
  int64_t step;
  int64_t count;

  int64_t at(int64_t position) const { return first + position * step; }
};

template <class Reduce>
void reduce_lines(const Call& call, const Reduce& reduce) {
  const Operand& input = call.input(0);
  const int64_t axis = call.attributes().get(attr::kAxis);
  const int64_t step = graph::element_count(std::span(input.shape()).subspan(axis + 1));
  const int64_t count = input.dim(axis);
  for (int64_t i = 0; i < call.output().size(); ++i) {
    call.output().set(i, reduce(Line{i / step * step * count + i % step, step, count}));
  }
}

template <class Number, class Combine>
void fold(const Call& call, Number empty, const Combine& combine) {
  reduce_lines(call, [&](const Line& line) {
    Number result = line.count > 0 ? call.input(0).get<Number>(line.first) : empty;
    for (int64_t i = 1; i < line.count; ++i) {
      result = combine(result, call.input(0).get<Number>(line.at(i)));
    }
    return result;
  });
}

void check_reduce(Check& check) {
  Shape shape = check.input(0).shape();
  shape[check.axis()] = 1;
  check.infer(shape);
}

void run_all(const Call& call) { fold<int64_t>(call, 1, std::bit_and()); }
void run_any(const Call& call) { fold<int64_t>(call, 0, std::bit_or()); }
void run_product(const Call& call) { fold<double>(call, 1, std::multiplies()); }

void run_sum(const Call& call) {
  const int bits = bits_of(call.output().dtype());
  with_number_type(call.output(), [&]<class Number>(Number zero) {
    fold(call, zero, [&](Number sum, Number value) { return call.add(sum, value, bits); });
  });
}

void check_comparable(const Check& check) {
  const bool has_lines = check.input(0).dim(check.axis()) > 0;
  check.error_if(!has_lines && !check.graph().tosa_rules, "the axis must not be empty");
}

void check_extremum(Check& check) {
  check_comparable(check);
  check_reduce(check);
}

template <Extremum::Kind kKind>
void reduce_to_extremum(const Call& call) {
  with_number_type(call.output(), [&](auto zero) { fold(call, zero, Extremum(kKind, call)); });
}

void check_position(Check& check) {
  check_comparable(check);
  Shape shape = check.input(0).shape();
  shape.erase(shape.begin() + check.axis());
  check.infer(shape);
}

template <Extremum::Kind kKind>
void run_position(const Call& call) {
  const Extremum extremum(kKind, call);
  with_number_type(call.input(0), [&]<class Number>(Number) {
    reduce_lines(call, [&](const Line& line) {
      Number best = call.input(0).get<Number>(line.first);
      int64_t position = 0;
      for (int64_t i = 1; i < line.count; ++i) {
        const Number next = extremum(call.input(0).get<Number>(line.at(i)), best);
        if (next == best || (std::isnan(next) && std::isnan(best))) continue;
        best = next;
        position = i;
      }
      return call.fit(position, bits_of(call.output().dtype()));
    });
  });
}

int64_t line_length(const Site& site) {
  return site.input(0).dim(site.attributes().get(attr::kAxis));
}

// Each partial sum lies between a term and the total.
Interval range_of_sum(Bounding& node) {
  return node.fit(node.of(0) * line_length(node), bits_of(node.output_type().dtype));
}

Interval range_of_position(Bounding& node) {
  return node.fit({0, line_length(node) - 1}, bits_of(node.output_type().dtype));
}

}  // namespace

std::vector<Operator> reduction_operators() {
  constexpr std::string_view kReduce = "input: T -> output: T";
  constexpr std::string_view kPosition = "input: In -> output: Out";
  const std::vector<TypeRule> ordered = {{"int8|int16|int32", "PRO-INT"}, {"int64|float"}};
  const std::vector<TypeRule> positions = {{"int8 int32", "PRO-INT"},
                                           {"int16 int32", "EXT-INT16"},
                                           {"float8|float int32"},
                                           {"int8|int16|int32|int64|float8|float int64"}};
  return {
      {Op::kArgmax,
       kPosition,
       positions,
       check_position,
       run_position<Extremum::kMaximum>,
       {.attributes = {attr::kAxis, attr::kNanMode},
        .traits = kAlongAxis | kWidensFloats,
        .range = range_of_position}},
      {Op::kArgmin,
       kPosition,
       positions,
       check_position,
       run_position<Extremum::kMinimum>,
       {.needs = "1.1 EXT-ARGMIN",
        .attributes = {attr::kAxis, attr::kNanMode},
        .range = range_of_position}},
      {Op::kReduceAll,
       kReduce,
       {{"bool"}},
       check_reduce,
       run_all,
       {.attributes = {attr::kAxis}, .traits = kAlongAxis, .range = any_value}},
      {Op::kReduceAny,
       kReduce,
       {{"bool"}},
       check_reduce,
       run_any,
       {.attributes = {attr::kAxis}, .traits = kAlongAxis, .range = any_value}},
      {Op::kReduceMax,
       kReduce,
       ordered,
       check_extremum,
       reduce_to_extremum<Extremum::kMaximum>,
       {.attributes = {attr::kAxis, attr::kNanMode},
        .traits = kAlongAxis | kWidensFloats | kNeverRounds,
        .range = as_first_input}},
      {Op::kReduceMin,
       kReduce,
       ordered,
       check_extremum,
       reduce_to_extremum<Extremum::kMinimum>,
       {.attributes = {attr::kAxis, attr::kNanMode},
        .traits = kAlongAxis | kWidensFloats | kNeverRounds,
        .range = as_first_input}},
      {Op::kReduceProduct,
       kReduce,
       {{"float"}},
       check_reduce,
       run_product,
       {.attributes = {attr::kAxis},
        .traits = kAlongAxis,
        .range = any_value,
        .error_bound = bound_product}},
      {Op::kReduceSum,
       kReduce,
       {{"int32", "PRO-INT"}, {"int64|float"}},
       check_reduce,
       run_sum,
       {.attributes = {attr::kAxis},
        .traits = kAlongAxis | kWidensFloats,
        .range = range_of_sum,
        .error_bound = bound_sum}},
  };
}

}  // namespace assay::ops
