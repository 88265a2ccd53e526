#include "formats/tosa/upgrade.h"

#include <algorithm>

#include "formats/tosa/legacy_node.h"
#include "graph/elements.h"

namespace assay::formats::tosa {
namespace {

using graph::to_string;
using graph::ValueId;

// The type that the file declares, which may be unsigned.
DType declared_type(const LegacyNode& legacy, ValueId value) {
  return legacy.builder.graph().values[value].origin->dtype;
}

void expect_low_rank(const LegacyNode& legacy) {
  LegacyNode::error_if(legacy.version.at_most(30) && legacy.input_shape().size() > 4,
                       "in 0.30 the input's rank must be at most 4, but its shape is {}",
                       to_string(legacy.input_shape()));
}

// A pair of attributes such as min_int and min_fp, of which the tensor's type picks one.
double typed_number(const LegacyNode& legacy, const std::string& stem) {
  const Fields& fields = legacy.fields;
  if (!is_float(legacy.input_type())) return fields.real(stem + "_int");
  if (legacy.version.at_most(50)) return fields.real(stem + "_fp");
  const std::string& bytes = fields.text(stem + "_fp");
  LegacyNode::error_if(bytes.size() < sizeof(float), "{}_fp must hold a float32, but has {} bytes",
                       stem, bytes.size());
  return graph::load<float>(bytes.data(), 0);
}

void matmul(LegacyNode& legacy) {
  legacy.append_integer("a_zp", legacy.input_type(0));
  legacy.append_integer("b_zp", legacy.input_type(1));
  legacy.emit();
}

void average_pool(LegacyNode& legacy) {
  legacy.append_integer("input_zp", legacy.input_type());
  legacy.append_integer("output_zp", legacy.input_type());
  const DType wide = is_float(legacy.input_type()) ? DType::kFloat32 : DType::kInt32;
  graph::Attributes& attributes = legacy.node.attributes;
  attributes.set(attr::kAccType,
                 legacy.version.at_most(40) ? wide : legacy.fields.dtype("accum_dtype"));
  legacy.emit();
}

void clamp(LegacyNode& legacy) {
  const DType dtype = legacy.input_type();
  const double lowest = typed_number(legacy, "min"), highest = typed_number(legacy, "max");
  LegacyNode::error_if(highest < lowest, "max must not be below min, but they are {} and {}",
                       highest, lowest);
  const auto bound = [&](double number) -> graph::AttributeValue {
    if (!is_float(dtype)) {
      return std::clamp(static_cast<int64_t>(number), graph::lowest_integer(dtype),
                        graph::highest_integer(dtype));
    }
    double element = 0;
    graph::store_real(dtype, &element, 0, number);
    return graph::load_real(dtype, &element, 0);
  };
  legacy.node.attributes.set(attr::kMinVal, bound(lowest));
  legacy.node.attributes.set(attr::kMaxVal, bound(highest));
  legacy.emit();
}

void mul(LegacyNode& legacy) {
  LegacyNode::error_if(legacy.version.at_most(30) && legacy.integer("shift") > 0 &&
                           legacy.input_type() != DType::kInt32,
                       "only int32 may be shifted, but shift is {}", legacy.integer("shift"));
  legacy.append_integer("shift", DType::kInt8);
  legacy.emit();
}

void pow(LegacyNode& legacy) {
  legacy.node.op = Op::kIeeePow;
  legacy.emit();
}

// Narrow types may be shifted by up to 31, as if they had 32 bits.
void logical_shift(LegacyNode& legacy) {
  const DType dtype = legacy.input_type(), wide = DType::kInt32;
  const bool is_narrow = dtype == DType::kInt8 || dtype == DType::kInt16;
  if (!is_narrow || legacy.input_type(1) != dtype || legacy.output_type() != dtype) {
    return legacy.emit();
  }
  ops::Builder& builder = legacy.builder;
  const int rank = static_cast<int>(legacy.input_shape().size());
  const ValueId mask = builder.integer(wide, (int64_t{1} << bits_of(dtype)) - 1, rank);
  const ValueId bits =
      builder.add(Op::kBitwiseAnd, {builder.cast(legacy.node.inputs[0], wide), mask}, wide);
  const ValueId amount = builder.cast(legacy.node.inputs[1], wide);
  legacy.emit_as(Op::kCast, {builder.add(legacy.node.op, {bits, amount}, wide)});
}

void negate(LegacyNode& legacy) {
  legacy.append_integer("input1_zp", legacy.input_type());
  legacy.append_integer("output_zp", legacy.input_type());
  legacy.emit();
}

void table(LegacyNode& legacy) {
  LegacyNode::error_if(is_float(legacy.input_type()), "the input must be an integer, but is {}",
                       name_of(legacy.input_type()));
  legacy.append_list("table", legacy.input_type());
  legacy.emit();
}

void reduction(LegacyNode& legacy) {
  expect_low_rank(legacy);
  legacy.emit();
}

void pad(LegacyNode& legacy) {
  legacy.append_shape("padding");
  const DType dtype = legacy.input_type();
  const double value = typed_number(legacy, "pad_const");
  legacy.node.inputs.push_back(is_float(dtype)
                                   ? legacy.builder.real(dtype, value)
                                   : legacy.builder.integer(dtype, static_cast<int64_t>(value)));
  legacy.emit();
}

void reshape(LegacyNode& legacy) {
  legacy.append_shape("new_shape");
  legacy.emit();
}

void slice(LegacyNode& legacy) {
  expect_low_rank(legacy);
  legacy.append_shape("start");
  legacy.append_shape("size");
  legacy.emit();
}

void tile(LegacyNode& legacy) {
  expect_low_rank(legacy);
  legacy.append_shape("multiples");
  legacy.emit();
}

// 1.0 has no shape that is an output. int48 is held and written as int64 too.
void dim(LegacyNode& legacy) {
  const Shape shape = legacy.input_shape();
  const int64_t axis = legacy.integer("axis");
  LegacyNode::error_if(axis < 0 || axis >= std::ssize(shape),
                       "axis must be at least 0 and below the rank, {}, but is {}", shape.size(),
                       axis);
  LegacyNode::error_if(legacy.output_type() != DType::kShape ||
                           legacy.input_type() == DType::kInt4 ||
                           legacy.input_type() == DType::kInt48,
                       "the operator does not take these types: input {}, output {}",
                       name_of(legacy.input_type()), name_of(legacy.output_type()));
  legacy.builder.graph().values[legacy.node.outputs[0]].type.dtype = DType::kInt48;
  legacy.emit_as(Op::kIdentity, {legacy.builder.integer(DType::kInt48, shape[axis], 0)});
}

void rescale(LegacyNode& legacy) {
  graph::Attributes& attributes = legacy.node.attributes;
  const auto side = [&](ValueId value, const graph::Key<bool>& key) {
    const bool flag = legacy.fields.flag(key.name);
    DType dtype = declared_type(legacy, value);
    if (flag && dtype == DType::kInt8) dtype = DType::kUint8;
    if (flag && dtype == DType::kInt16) dtype = DType::kUint16;
    attributes.set(key, flag || graph::is_unsigned(dtype));
    return dtype;
  };
  const DType input = side(legacy.node.inputs[0], attr::kInputUnsigned);
  const DType output = side(legacy.node.outputs[0], attr::kOutputUnsigned);
  LegacyNode::error_if(legacy.version.at_most(30) &&
                           std::minmax(input, output) == std::minmax(DType::kInt8, DType::kUint16),
                       "in 0.30 uint16 must pair with int16, not int8");
  legacy.append_list("multiplier", legacy.fields.flag("scale32") ? DType::kInt32 : DType::kInt16);
  legacy.append_list("shift", DType::kInt8);
  legacy.append_integer("input_zp", input);
  legacy.append_integer("output_zp", output);
  attributes.set(attr::kRoundingMode, legacy.fields.flag("double_round")
                                          ? RoundingMode::kDoubleRound
                                          : RoundingMode::kSingleRound);
  attributes.set(attr::kHalfRange, legacy.version.at_most(30));
  legacy.emit();
}

struct Upgrade {
  Op op;
  size_t inputs;
  void (*apply)(LegacyNode&);
};

// The operators that differ from 1.0. Each has one output.
constexpr Upgrade kUpgrades[] = {
    {Op::kConv2d, 3, upgrade_convolution},
    {Op::kConv3d, 3, upgrade_convolution},
    {Op::kDepthwiseConv2d, 3, upgrade_convolution},
    {Op::kTransposeConv2d, 3, upgrade_transposed_convolution},
    {Op::kMatmul, 2, matmul},
    {Op::kAvgPool2d, 1, average_pool},
    {Op::kClamp, 1, clamp},
    {Op::kMul, 2, mul},
    {Op::kPow, 2, pow},
    {Op::kLogicalLeftShift, 2, logical_shift},
    {Op::kLogicalRightShift, 2, logical_shift},
    {Op::kNegate, 1, negate},
    {Op::kTable, 1, table},
    {Op::kArgmax, 1, reduction},
    {Op::kReduceAll, 1, reduction},
    {Op::kReduceAny, 1, reduction},
    {Op::kReduceMax, 1, reduction},
    {Op::kReduceMin, 1, reduction},
    {Op::kReduceProduct, 1, reduction},
    {Op::kReduceSum, 1, reduction},
    {Op::kPad, 1, pad},
    {Op::kReshape, 1, reshape},
    {Op::kSlice, 1, slice},
    {Op::kTile, 1, tile},
    {Op::kDim, 1, dim},
    {Op::kResize, 1, upgrade_resize},
    {Op::kRescale, 1, rescale},
};

void check_declarations(const LegacyNode& legacy) {
  const graph::Node& node = legacy.node;
  for (const std::vector<ValueId>* operands : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *operands) {
      const graph::Value& value = legacy.builder.graph().values[id];
      const Shape& shape = value.type.shape;
      if (graph::is_unsigned(value.origin->dtype) && node.op != Op::kRescale) {
        LegacyNode::error_if(true, "only RESCALE takes unsigned types, but {} is {}",
                             describe(value), name_of(value.origin->dtype));
      }
      if (graph::has_unknown_dimension(shape) && node.op != Op::kReshape) {
        LegacyNode::error_if(true, "{} must have a known shape, but is {}", describe(value),
                             to_string(shape));
      }
    }
  }
}

}  // namespace

void upgrade(ops::Builder& builder, const OperatorEntry& entry, graph::Node node,
             const Version& version) {
  if (node.op == Op::kCustom) {
    node.attributes.set(attr::kOperatorName, entry.attributes.text("identifier"));
    node.attributes.set(attr::kDomainName, entry.attributes.text("config"));
    take_attributes(entry.attributes, node);
  }
  if (node.op == Op::kCustom || !node.subgraphs.empty())
    return builder.add_unchecked(std::move(node));

  node.attributes.set(attr::kNanMode, NanMode::kPropagate);
  LegacyNode legacy{builder, version, entry.attributes, std::move(node)};
  check_declarations(legacy);
  const auto* row = std::find_if(std::begin(kUpgrades), std::end(kUpgrades),
                                 [&](const Upgrade& row) { return row.op == legacy.node.op; });
  if (row == std::end(kUpgrades)) {
    legacy.emit();
  } else {
    LegacyNode::error_if(
        legacy.node.inputs.size() != row->inputs || legacy.node.outputs.size() != 1,
        "there must be {} inputs and 1 output, but there are {} and {}", row->inputs,
        legacy.node.inputs.size(), legacy.node.outputs.size());
    (entry.op == kFullyConnected ? upgrade_fully_connected : row->apply)(legacy);
  }
  LegacyNode::error_if(builder.findings().needs.contains("1.1"),
                       "the operands' types or ranks are not allowed before 1.1");
}

}  // namespace assay::formats::tosa
