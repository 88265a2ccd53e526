#include "ops/bounding.h"

#include "ops/signature.h"

namespace assay::ops {
namespace {

bool knows_parameters(const Site& site) {
  const Signature& signature = signature_of(site.node().op);
  for (size_t i = 0; i < site.inputs().size(); ++i) {
    if (!site.input(i).known() && signature.input(i, site.inputs().size()).is_const) return false;
  }
  return true;
}

}  // namespace

Interval Bounding::fit(const Interval& values, int bits) {
  int needed = 1;
  for (Wide rest = std::max(values.highest, -values.lowest - 1); rest > 0; rest >>= 1) ++needed;
  demand_.include({needed, bits});
  const Interval room = Interval::of_bits(bits);
  if (values.lies_in(room)) return values;
  if (!graph().reports_overflow()) return room;
  is_proven_ = false;
  return values.clamped(room);
}

Interval range_of_constant(const graph::Value& value, const Interval& otherwise) {
  // The rules of products read their weights themselves.
  constexpr int64_t kMostMeasuredElements = 1 << 16;
  const Operand constant(value.type, value.data.data());
  if (!constant.known() || constant.is_float() || constant.size() == 0 ||
      constant.size() > kMostMeasuredElements) {
    return otherwise;
  }
  Extent extent;
  for (int64_t i = 0; i < constant.size(); ++i)
    extent.include(constant.integer(i), constant.integer(i));
  return extent.interval();
}

NodeRange bound_node(const Site& site, InputRanges ranges, Weights weights) {
  const Interval any = Interval::of(site.output_type().dtype);
  const auto rule = operator_of(site.node().op).range;
  if (rule == nullptr || !knows_parameters(site)) return {any};
  Bounding node(site, ranges, weights);
  const Interval values = rule(node);
  // An integer keeps its low bits as it is stored.
  const bool is_exact = !is_float(site.output_type().dtype) && values.lies_in(any);
  return {is_exact ? values : any, node.is_proven(), node.demand()};
}

}  // namespace assay::ops
