// Small changes to a valid node, most of which break one of its ERROR_IFs.
#include <algorithm>

#include "base/parse.h"
#include "cases/generate/tosa/draft.h"
#include "graph/elements.h"
#include "ops/operator.h"
#include "ops/signature.h"

namespace assay::cases::tosa {
namespace {

template <class T>
T one_of(Draws& draws, std::string_view name, const std::vector<T>& choices) {
  expect_fit(!choices.empty(), "the node has nothing of that kind to change");
  return choices[draws.between(name, 0, std::ssize(choices) - 1)];
}

void change_type(graph::Value& value, graph::TensorType type) {
  if (value.is_constant()) value.data = Bytes::owning(std::vector<std::byte>(type.bytes()));
  value.type = std::move(type);
}

void grow(Draws& draws, graph::Value& value) {
  graph::TensorType type = value.type;
  if (type.rank() == 0) type.shape = {1};
  type.shape[draws.between("changed axis", 0, type.rank() - 1)] += 1;
  change_type(value, type);
}

void add_axis(graph::Value& value) {
  expect_fit(value.type.rank() < 6, "the rank would be beyond the level");
  graph::TensorType type = value.type;
  type.shape.push_back(1);
  change_type(value, type);
}

void retype(Draws& draws, graph::Value& value) {
  using enum DType;
  const DType dtype = one_of<DType>(draws, "other type", {kBool, kInt8, kInt16, kInt32, kFloat32});
  change_type(value, {dtype, value.type.shape});
}

// What lies just outside most ranges.
int64_t wrong_number(Draws& draws, int64_t right) {
  const int64_t choices[] = {0, -1, right + 1, right + 7};
  return choices[draws.choose("changed to 0|changed to -1|raised by 1|raised by 7")];
}

void change_attribute(Draws& draws, graph::Node& node, const Shape& output) {
  const graph::AttributeKey key =
      one_of(draws, "changed attribute", ops::operator_of(node.op).attributes);
  const graph::AttributeValue* stored = node.attributes.find(key);
  expect_fit(stored != nullptr && key.name != attr::kScale32.name,
             "it would change an operand's type");
  graph::AttributeValue value = *stored;
  if (key.name == attr::kMinVal.name) {
    value = *node.attributes.find(attr::kMaxVal);
    node.attributes.set(attr::kMaxVal, *stored);
  } else if (auto* list = std::get_if<Shape>(&value); list != nullptr && !list->empty()) {
    int64_t& entry = (*list)[draws.between("changed entry", 0, std::ssize(*list) - 1)];
    entry = wrong_number(draws, entry);
  } else if (auto* number = std::get_if<int64_t>(&value)) {
    *number =
        key.kind == graph::AttributeKey::Kind::kFlag ? 1 - *number : wrong_number(draws, *number);
  } else if (auto* dtype = std::get_if<DType>(&value)) {
    *dtype = is_float(*dtype) ? DType::kInt32 : DType::kFloat32;
  } else if (key.name == attr::kRoundingMode.name) {
    value = std::string("DOUBLE_ROUND");
  }
  node.attributes.set(key, std::move(value));
  // A reduction's ERROR_IFs are about its axis, and the output's size along that.
  if (!name_of(node.op).starts_with("REDUCE")) return;
  const int64_t axis = node.attributes.get(attr::kAxis);
  expect_fit(axis < 0 || axis >= std::ssize(output) || output[axis] != 1,
             "no ERROR_IF is about that");
}

// A shape, a zero point or a shift.
void change_entry(Draws& draws, graph::Value& value) {
  const DType dtype = value.type.dtype;
  expect_fit(value.type.size() > 0, "the operand is empty");
  std::vector<std::byte> bytes(value.data.span().begin(), value.data.span().end());
  const int64_t entry = draws.between("changed entry", 0, value.type.size() - 1);
  if (is_float(dtype)) {
    graph::store_real(dtype, bytes.data(), entry, 1);
  } else {
    graph::store_integer(dtype, bytes.data(), entry,
                         wrong_number(draws, graph::load_integer(dtype, bytes.data(), entry)));
  }
  value.data = Bytes::owning(std::move(bytes));
}

}  // namespace

void break_a_rule(Draws& draws, graph::Graph& graph) {
  expect_fit(!graph.main().nodes.empty() && graph.variables.empty(), "it has no ERROR_IF to break");
  graph::Node& node = graph.main().nodes.back();
  std::vector<int> tensors, parameters;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const int id = node.inputs[i];
    const bool is_parameter = graph.values[id].type.dtype == DType::kShape ||
                              ops::signature_of(node.op).input(i, node.inputs.size()).is_const;
    const bool is_free =
        graph.values[id].is_constant() || std::ranges::count(graph.main().inputs, id) > 0;
    if (is_free) (is_parameter ? parameters : tensors).push_back(id);
  }
  const auto operand = [&](const std::vector<int>& ids) -> graph::Value& {
    return graph.values[one_of(draws, "changed operand", ids)];
  };
  graph::Value& output = graph.values[node.outputs[0]];
  const int change = draws.choose(
      "a larger output|an output of higher rank|a larger input|an input of higher rank|"
      "an output of another type|an input of another type|a changed attribute|a changed parameter",
      {1, 1, 2, 1, 1, 1, 8, 8});
  // No ERROR_IF says that these sizes must agree, and Arm's model crashes on these types.
  const std::string_view op = name_of(node.op);
  expect_fit(change > 3 || !(op.starts_with("REDUCE") || lists("TABLE SCATTER", op)),
             "no ERROR_IF is about that");
  expect_fit(change / 2 != 2 || !lists("IDENTITY RESCALE SELECT SCATTER", op),
             "Arm's model cannot read it");
  expect_fit(change != 5 || op != "CLAMP", "its bounds have the input's type");
  switch (change) {
    case 0:
      return grow(draws, output);
    case 1:
      return add_axis(output);
    case 2:
      return grow(draws, operand(tensors));
    case 3:
      return add_axis(operand(tensors));
    case 4:
      return retype(draws, output);
    case 5:
      return retype(draws, operand(tensors));
    case 6:
      return change_attribute(draws, node, output.type.shape);
    default:
      return change_entry(draws, operand(parameters));
  }
}

}  // namespace assay::cases::tosa
