#include "backends/cpu/steps/elementwise_lowering.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "backends/cpu/steps/elements.h"
#include "ops/families/rescale.h"
#include "ops/operand.h"

namespace assay::cpu {
namespace {

using graph::Graph;
using graph::Node;
using graph::ValueId;
using kernels::Opcode;
using kernels::Value;
using enum Opcode;

// The state of lowering a region, seen from its current node.
class Lowering {
 public:
  Lowering(const Graph& graph, LoweredRegion& region)
      : graph(graph), program(region.program), inputs_(region.inputs) {}

  const Graph& graph;
  kernels::Program& program;
  const Node* node = nullptr;
  bool is_last = false;

  DType input_type() const { return graph.values[node->inputs[0]].type.dtype; }
  DType output_type() const { return graph.values[node->outputs[0]].type.dtype; }
  bool on_floats() const { return is_float(input_type()); }
  int32_t ignores_nan() const {
    return node->attributes.get(attr::kNanMode) == NanMode::kIgnore ? 1 : 0;
  }

  ops::Operand constant_input(size_t index) const {
    const graph::Value& value = graph.values[node->inputs[index]];
    return {value.type, value.data.data()};
  }

  Value input(size_t index) {
    const auto [found, is_new] = values_.try_emplace(node->inputs[index]);
    if (is_new) found->second = load(index);
    return found->second;
  }

  Value look_up(Value value, size_t table) {
    inputs_.push_back(node->inputs[table]);
    return program.look_up(value);
  }

  void define_output(Value value) { values_[node->outputs[0]] = value; }

  Value with_constant(Opcode opcode, Value value, int64_t constant) {
    return program.apply(opcode, value, program.constant(static_cast<int32_t>(constant)));
  }

  // To the output's type. The last value does that as it is stored.
  Value saturate(Value value) {
    if (is_last) return value;
    const DType dtype = output_type();
    return program.clamp(value, static_cast<int32_t>(graph::lowest_integer(dtype)),
                         static_cast<int32_t>(graph::highest_integer(dtype)));
  }

 private:
  Value load(size_t index) {
    const graph::Value& value = graph.values[node->inputs[index]];
    if (value.is_constant() && value.type.size() == 1) {
      const ops::Operand scalar = constant_input(index);
      return scalar.is_float() ? program.float_constant(static_cast<float>(scalar.real(0)))
                               : program.constant(static_cast<int32_t>(scalar.integer(0)));
    }
    Shape shape = value.type.shape;
    shape.insert(shape.begin(), program.shape().size() - shape.size(), 1);
    inputs_.push_back(node->inputs[index]);
    const Value loaded = program.input(*element_of(value.type), shape);
    // Any byte but 0 is true.
    if (value.type.dtype != DType::kBool) return loaded;
    return with_constant(kMinimum, program.apply(kAbsolute, loaded), 1);
  }

  std::vector<ValueId>& inputs_;
  std::unordered_map<ValueId, Value> values_;
};

template <Opcode kOpcode>
Value unary(Lowering& l) {
  return l.program.apply(kOpcode, l.input(0));
}

template <Opcode kOnIntegers, Opcode kOnFloats = kOnIntegers>
Value binary(Lowering& l) {
  const Value a = l.input(0);
  return l.program.apply(l.on_floats() ? kOnFloats : kOnIntegers, a, l.input(1));
}

template <int32_t kBits>
Value flip(Lowering& l) {
  return l.with_constant(kXor, l.input(0), kBits);
}

template <Opcode kOnIntegers, Opcode kOnFloats>
Value extremum(Lowering& l) {
  const Value a = l.input(0);
  return l.program.apply(l.on_floats() ? kOnFloats : kOnIntegers, a, l.input(1), kernels::kNoValue,
                         l.ignores_nan());
}

Value multiply(Lowering& l) {
  const auto shift = static_cast<int32_t>(l.constant_input(2).integer(0));
  if (shift == 0) return binary<kMultiply, kFloatMultiply>(l);
  const Value a = l.input(0);
  const Value b = l.input(1);
  return l.program.apply(kScale, a, b, l.program.constant(0), shift);
}

Value shift_left(Lowering& l) {
  return l.program.sign_extend(binary<kShiftLeft>(l), bits_of(l.input_type()));
}

Value shift_right(Lowering& l) {
  return l.node->attributes.get(attr::kRound) ? binary<kShiftRightRounded>(l)
                                              : binary<kShiftRight>(l);
}

Value shift_right_logical(Lowering& l) {
  const int bits = bits_of(l.input_type());
  const Value a = l.program.zero_extend(l.input(0), bits);
  return l.program.sign_extend(l.program.apply(kShiftRightLogical, a, l.input(1)), bits);
}

Value select(Lowering& l) {
  const Value condition = l.input(0);
  const Value if_true = l.input(1);
  return l.program.apply(kSelect, condition, if_true, l.input(2));
}

Value absolute(Lowering& l) {
  return l.on_floats() ? l.with_constant(kAnd, l.input(0), INT32_MAX) : unary<kAbsolute>(l);
}

Value negate(Lowering& l) {
  if (l.on_floats()) return flip<INT32_MIN>(l);
  const int64_t zero_points = l.constant_input(1).integer(0) + l.constant_input(2).integer(0);
  const Value sum = l.program.constant(static_cast<int32_t>(zero_points));
  return l.saturate(l.program.apply(kSubtract, sum, l.input(0)));
}

Value reciprocal(Lowering& l) {
  const Value one = l.program.float_constant(1);
  return l.program.apply(kFloatDivide, one, l.input(0));
}

Value clamp(Lowering& l) {
  const double lowest = l.node->attributes.get(attr::kMinVal);
  const double highest = l.node->attributes.get(attr::kMaxVal);
  if (!l.on_floats()) {
    return l.program.clamp(l.input(0), static_cast<int32_t>(lowest), static_cast<int32_t>(highest));
  }
  const auto bound = [&](Opcode opcode, Value value, double limit) {
    return l.program.apply(opcode, value, l.program.float_constant(static_cast<float>(limit)),
                           kernels::kNoValue, l.ignores_nan());
  };
  return bound(kFloatMinimum, bound(kFloatMaximum, l.input(0), lowest), highest);
}

Value interpolate(Lowering& l) {
  const Value table = l.program.table(l.constant_input(1).as<const int16_t>().first<513>());
  return l.program.apply(kInterpolate, l.input(0), table);
}

Value look_up(Lowering& l) { return l.look_up(l.input(0), 1); }

Value cast(Lowering& l) {
  const DType from = l.input_type();
  const DType to = l.output_type();
  Value value = l.input(0);
  if (to == DType::kBool) {
    return l.with_constant(kXor, l.with_constant(is_float(from) ? kFloatEqual : kEqual, value, 0),
                           1);
  }
  if (is_float(from)) return is_float(to) ? value : l.saturate(l.program.apply(kFloatToInt, value));
  if (l.node->attributes.get(attr::kInputUnsigned))
    value = l.program.zero_extend(value, bits_of(from));
  if (is_float(to)) return l.program.apply(kIntToFloat, value);
  return bits_of(to) < bits_of(from) ? l.program.sign_extend(value, bits_of(to)) : value;
}

Value rescale(Lowering& l) {
  const ops::RescaleSpec spec = *ops::constant_rescale(l.graph, *l.node);
  Value value = l.input(0);
  if (spec.input_unsigned) value = l.program.zero_extend(value, bits_of(l.input_type()));
  if (spec.scales.size() == 1) {
    value = l.program.scale(value, static_cast<int32_t>(spec.input_zp), spec.scales[0],
                            spec.rounding, static_cast<int32_t>(spec.output_zp));
  } else {
    value = l.with_constant(kSubtract, value, spec.input_zp);
    const Value multipliers = l.input(1);
    value = l.program.apply(kScaleEach, value, multipliers, l.input(2),
                            static_cast<int32_t>(spec.rounding));
    value = l.with_constant(kAdd, value, spec.output_zp);
  }
  if (!spec.output_unsigned) return l.saturate(value);
  const int bits = bits_of(l.output_type());
  return l.program.sign_extend(l.program.clamp(value, 0, (1 << bits) - 1), bits);
}

bool has_constant_parameters(const Graph& graph, const Node& node) {
  return std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                     [&](ValueId input) { return graph.values[input].is_constant(); });
}

bool has_usable_shift(const Graph& graph, const Node& node) {
  const graph::Value& shift = graph.values[node.inputs[2]];
  if (!shift.is_constant()) return false;
  const int most = graph.values[node.inputs[0]].type.dtype == DType::kInt32 ? 62 : 0;
  return shift.data.as<uint8_t>()[0] <= most;
}

// A table with too steep a slope is left to the reference loop, which says if that matters.
bool has_usable_table(const Graph& graph, const Node& node) {
  const graph::Value& table = graph.values[node.inputs[1]];
  if (!table.is_constant() || table.type.dtype != DType::kInt16 || table.type.size() != 513)
    return false;
  const std::span entries = table.data.as<int16_t>();
  const auto too_steep = [](int a, int b) { return b - a != wrap(b - a, 16); };
  return !graph.tosa_rules || std::ranges::adjacent_find(entries, too_steep) == entries.end();
}

// Through float32, an int32 would be rounded twice on its way to bfloat16.
bool is_usable_cast(const Graph& graph, const Node& node) {
  return graph.values[node.inputs[0]].type.dtype != DType::kInt32 ||
         (graph.values[node.outputs[0]].type.dtype != DType::kBFloat16 &&
          !node.attributes.get(attr::kInputUnsigned));
}

bool has_constant_scales(const Graph& graph, const Node& node) {
  return ops::constant_rescale(graph, node).has_value();
}

struct Rule {
  Value (*lower)(Lowering&);
  bool (*applies)(const Graph&, const Node&) = nullptr;
};

const std::unordered_map<Op, Rule>& rules() {
  static const std::unordered_map<Op, Rule> table = {
      {Op::kAbs, {absolute}},
      {Op::kAdd, {binary<kAdd, kFloatAdd>}},
      {Op::kArithmeticRightShift, {shift_right}},
      {Op::kBitwiseAnd, {binary<kAnd>}},
      {Op::kBitwiseNot, {flip<-1>}},
      {Op::kBitwiseOr, {binary<kOr>}},
      {Op::kBitwiseXor, {binary<kXor>}},
      {Op::kCast, {cast, is_usable_cast}},
      {Op::kCeil, {unary<kCeiling>}},
      {Op::kClamp, {clamp}},
      {Op::kClz, {unary<kCountLeadingZeros>}},
      {Op::kCos, {unary<kCos>}},
      {Op::kDivide, {binary<kFloatDivide>}},
      {Op::kEqual, {binary<kEqual, kFloatEqual>}},
      {Op::kErf, {unary<kErf>}},
      {Op::kExp, {unary<kExp>}},
      {Op::kFloor, {unary<kFloor>}},
      {Op::kGreater, {binary<kGreater, kFloatGreater>}},
      {Op::kGreaterEqual, {binary<kGreaterEqual, kFloatGreaterEqual>}},
      {Op::kIntdiv, {binary<kDivide>}},
      {Op::kLog, {unary<kLog>}},
      {Op::kLogicalAnd, {binary<kAnd>}},
      {Op::kLogicalLeftShift, {shift_left}},
      {Op::kLogicalNot, {flip<1>}},
      {Op::kLogicalOr, {binary<kOr>}},
      {Op::kLogicalRightShift, {shift_right_logical}},
      {Op::kLogicalXor, {binary<kXor>}},
      {Op::kMaximum, {extremum<kMaximum, kFloatMaximum>}},
      {Op::kMinimum, {extremum<kMinimum, kFloatMinimum>}},
      {Op::kMul, {multiply, has_usable_shift}},
      {Op::kNegate, {negate, has_constant_parameters}},
      {Op::kReciprocal, {reciprocal}},
      {Op::kRescale, {rescale, has_constant_scales}},
      {Op::kRoundTiesAway, {unary<kRoundTiesAway>}},
      {Op::kRoundTiesEven, {unary<kRoundTiesEven>}},
      {Op::kRsqrt, {unary<kReciprocalSquareRoot>}},
      {Op::kSelect, {select}},
      {Op::kSigmoid, {unary<kSigmoid>}},
      {Op::kSin, {unary<kSin>}},
      {Op::kSqrt, {unary<kSquareRoot>}},
      {Op::kSub, {binary<kSubtract, kFloatSubtract>}},
      {Op::kTable, {interpolate, has_usable_table}},
      {Op::kTanh, {unary<kTanh>}},
      {Op::kWideTable, {look_up}},
  };
  return table;
}

}  // namespace

bool lowers_to_elementwise(const Graph& graph, const Node& node) {
  const auto found = rules().find(node.op);
  if (found == rules().end() || !element_of(graph.values[node.outputs[0]].type)) return false;
  const bool inputs_fit = std::ranges::all_of(node.inputs, [&](ValueId input) {
    const std::optional<kernels::Element> element = element_of(graph.values[input].type);
    return element && element != kernels::Element::kInt64;
  });
  return inputs_fit && (found->second.applies == nullptr || found->second.applies(graph, node));
}

LoweredRegion lower_to_elementwise(const Graph& graph, std::span<const Node* const> nodes) {
  const graph::TensorType& output = graph.values[nodes.back()->outputs[0]].type;
  LoweredRegion region{kernels::Program(output.shape)};
  Lowering lowering(graph, region);
  Value value = kernels::kNoValue;
  for (const Node* node : nodes) {
    lowering.node = node;
    lowering.is_last = node == nodes.back();
    value = rules().at(node->op).lower(lowering);
    if (lowering.output_type() == DType::kFloat16)
      value = region.program.apply(kRoundToFloat16, value);
    if (lowering.output_type() == DType::kBFloat16)
      value = region.program.apply(kRoundToBfloat16, value);
    lowering.define_output(value);
  }
  region.program.output(value, *element_of(output));
  return region;
}

}  // namespace assay::cpu
