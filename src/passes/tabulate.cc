#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <optional>

#include "assay/error.h"
#include "ops/operator.h"
#include "passes/rules.h"

namespace assay::passes {

using graph::kNone;
using graph::Node;
using graph::ValueId;

namespace {

// Bounds the work for each node, and so keeps loading linear.
constexpr int kMostNodes = 48;

// Element-wise nodes that depend on one int8 tensor and nothing else.
class Cone {
 public:
  explicit Cone(const Rewriter& rewriter) : rewriter_(rewriter) {}

  // Adds `node` and what it depends on. False if that is more than one int8 tensor.
  bool include(const Node& node) {
    if (std::ranges::count(nodes_, &node) > 0) return true;
    if (++visited_ > kMostNodes || !rewriter_.is_elementwise(node)) return false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!rewriter_.is_parameter(node, i) && !include(node.inputs[i])) return false;
    }
    nodes_.push_back(&node);
    return true;
  }

  ValueId source() const { return source_; }

  // Each comes after those that it depends on.
  const std::vector<const Node*>& nodes() const { return nodes_; }

 private:
  bool include(ValueId value) {
    const Node* producer = rewriter_.producer(value);
    if (rewriter_.type(value).dtype != DType::kInt8)
      return producer != nullptr && include(*producer);
    // What could become a table before this point has become one, or is a lone CLAMP.
    if (rewriter_.sole_producer(value, Op::kTable) || rewriter_.sole_producer(value, Op::kClamp)) {
      return include(*producer);
    }
    if (source_ == kNone) source_ = value;
    return source_ == value;
  }

  const Rewriter& rewriter_;
  std::vector<const Node*> nodes_;
  ValueId source_ = kNone;
  int visited_ = 0;
};

// A value of the cone, for each of the 256 values of its source.
struct Column {
  Column(ValueId of, DType dtype) : value(of), type{dtype, {256}} {}

  ops::Operand operand() const { return {type, elements.data()}; }

  ValueId value;
  graph::TensorType type;
  std::array<int64_t, 256> elements{};  // Room for any type.
};

// By the reference loops. Empty if some value of the source would fail a REQUIRE.
std::optional<Bytes> evaluate(const Rewriter& rewriter, const Cone& cone) {
  std::deque<Column> columns;
  const std::span source = columns.emplace_back(cone.source(), DType::kInt8).operand().as<int8_t>();
  for (int i = 0; i < 256; ++i) source[i] = static_cast<int8_t>(i - 128);
  for (const Node* node : cone.nodes()) {
    std::vector<ops::Operand> inputs;
    for (const ValueId input : node->inputs) {
      const auto column = std::ranges::find(columns, input, &Column::value);
      inputs.push_back(column == columns.end() ? rewriter.constant(input) : column->operand());
    }
    const ValueId result = node->outputs[0];
    const ops::Operand output = columns.emplace_back(result, rewriter.type(result).dtype).operand();
    try {
      ops::operator_of(node->op).run(
          {rewriter.graph(), *node, inputs, {&output, 1}, nullptr, nullptr});
    } catch (const UnpredictableError&) {
      return std::nullopt;
    }
  }
  return Bytes::copy_of({columns.back().operand().data(), columns.back().type.bytes()});
}

}  // namespace

ValueId tabulate(Rewriter& rewriter, const Node& node) {
  if (rewriter.type(node.outputs[0]).dtype != DType::kInt8) return kNone;
  Cone cone(rewriter);
  if (!cone.include(node) || cone.source() == kNone) return kNone;
  // A lone CLAMP is better left to the kernel before it.
  if (cone.nodes().size() == 1 && (node.op == Op::kTable || node.op == Op::kClamp)) return kNone;
  const std::optional<Bytes> entries = evaluate(rewriter, cone);
  if (!entries) return kNone;
  const ValueId table = rewriter.builder().constant(DType::kInt8, {256}, *entries);
  return rewriter.builder().add(Op::kTable, {cone.source(), table}, DType::kInt8);
}

ValueId detect_on_bytes(Rewriter& rewriter, const Node& node) {
  constexpr size_t kScores = 1;
  if (node.op != Op::kDetectionPostprocess) return kNone;
  const Node* producer = rewriter.producer(node.inputs[kScores]);
  Cone cone(rewriter);
  if (producer == nullptr || rewriter.type(node.inputs[kScores]).dtype != DType::kFloat32 ||
      !cone.include(*producer) || cone.source() == kNone ||
      rewriter.type(cone.source()).shape != rewriter.type(node.inputs[kScores]).shape) {
    return kNone;
  }
  const std::optional<Bytes> entries = evaluate(rewriter, cone);
  if (!entries) return kNone;
  const std::span levels(reinterpret_cast<const float*>(entries->data()), 256);
  if (std::ranges::adjacent_find(levels, std::not_fn(std::less_equal())) != levels.end())
    return kNone;
  Node detection = node;
  detection.inputs[kScores] = cone.source();
  detection.inputs.push_back(rewriter.builder().constant(DType::kFloat32, {256}, *entries));
  detection.outputs[0] = rewriter.builder().result(DType::kFloat32);
  rewriter.builder().add(detection);
  return detection.outputs[0];
}

}  // namespace assay::passes
