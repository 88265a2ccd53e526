#include "formats/tosa/tree.h"

#include <algorithm>

#include "base/fail.h"

namespace assay::formats::tosa {
namespace {

int32_t narrow(int64_t number) {
  if (!std::in_range<int32_t>(number)) {
    fail<UnsupportedError>("the number {} does not fit the 32 bits that a TOSA file has for it",
                           number);
  }
  return static_cast<int32_t>(number);
}

Scalar integer(int64_t number) { return {narrow(number), 4, std::to_string(number)}; }

Scalar flag(bool value) { return {value ? 1 : 0, 1, value ? "true" : "false"}; }

Scalar enumerator(std::string_view name, Enumerators names) {
  return {std::find(names.begin(), names.end(), name) - names.begin(), 4,
          fmt::format("\"{}\"", name)};
}

std::vector<int32_t> integers(const std::vector<int64_t>& numbers) {
  std::vector<int32_t> result(numbers.size());
  std::transform(numbers.begin(), numbers.end(), result.begin(), narrow);
  return result;
}

Scalar type(DType dtype) {
  const Enumerators names = type_names({});
  for (const std::string_view name : names) {
    if (dtype_from_schema(name) == dtype) return enumerator(name, names);
  }
  fail<UnsupportedError>("TOSA 1.x has no type {}", name_of(dtype));
}

Tree attribute_tree(const AttributeTable& table, const Fields& attributes) {
  Tree tree;
  for (int slot = 0; slot < std::ssize(table.fields); ++slot) {
    const auto& [name, kind, enumerators] = table.fields[slot];
    const Field field{slot, name};
    // False is left out, so that a 1.0 file names no field of 1.1.
    if (kind == Kind::kBool && attributes.flag(name)) tree.push_back({field, flag(true)});
    if (kind == Kind::kInt32) tree.push_back({field, integer(attributes.integer(name))});
    if (kind == Kind::kInt32s) tree.push_back({field, integers(attributes.integers(name))});
    if (kind == Kind::kBytes) tree.push_back({field, Bytes::owning(attributes.text(name))});
    if (kind == Kind::kText) tree.push_back({field, attributes.text(name)});
    if (kind == Kind::kType) tree.push_back({field, type(attributes.dtype(name))});
    if (kind == Kind::kEnum)
      tree.push_back({field, enumerator(attributes.text(name), enumerators)});
  }
  return tree;
}

Tree operator_tree(const OperatorEntry& entry) {
  using namespace operator_field;
  const AttributeTable table = attribute_table({}, entry.op);
  // Arm's tools know variables only as an IDENTITY with the attribute of a read or a write.
  const std::string op = entry.op.starts_with("VARIABLE_") ? "IDENTITY" : entry.op;
  Tree tree = {{kOp, enumerator(op, operator_names({}))},
               {kAttributeType,
                Scalar{table.number, 1, fmt::format("\"{}\"", attribute_table_name(entry.op))}},
               {kAttribute, attribute_tree(table, entry.attributes)},
               {kInputs, entry.inputs},
               {kOutputs, entry.outputs}};
  if (!entry.location.empty())
    tree.push_back({kLocation, Tree{{location_field::kText, entry.location}}});
  return tree;
}

Tree tensor_tree(const TensorEntry& tensor, PlaceData place) {
  using namespace tensor_field;
  Tree tree = {{kName, tensor.name},
               {kShape, integers(tensor.shape)},
               {tensor_field::kType, type(tensor.dtype)}};
  const auto add_data = [&](const Bytes& data, Field inside, Field offset, Field size) {
    const std::optional<int64_t> start = place(data);
    if (!start) return tree.push_back({inside, data});
    tree.push_back({offset, Scalar{*start, 8}});
    tree.push_back({size, Scalar{static_cast<int64_t>(data.size()), 8}});
  };
  if (tensor.data) add_data(tensor.data, kData, kOffset, kSize);
  if (tensor.variable) {
    tree.push_back({kVariable, flag(true)});
    tree.push_back({kVariableName, tensor.variable_name});
  }
  if (tensor.block_scaled) {
    tree.push_back({kScaleType, type(DType::kFloat8E8M0)});
    add_data(tensor.scale_data, kScaleData, kScaleOffset, kScaleSize);
    tree.push_back({kBlockShape, enumerator("BLOCK_SHAPE_32", block_shape_names())});
  }
  return tree;
}

// An entry of `shapes` has only a length, so any other tensor of that type stays a tensor.
bool is_plain_shape(const TensorEntry& tensor) {
  return tensor.dtype == DType::kShape && tensor.shape.size() == 1 && !tensor.variable;
}

Tree shape_tree(const TensorEntry& shape) {
  using namespace shape_field;
  return {{kName, shape.name}, {kRank, integer(shape.shape[0])}, {kData, shape.data}};
}

Tree block_tree(const Block& block, PlaceData place) {
  using namespace block_field;
  std::vector<Tree> operators, tensors, shapes;
  operators.reserve(block.operators.size());
  for (const OperatorEntry& entry : block.operators) operators.push_back(operator_tree(entry));
  for (const TensorEntry& tensor : block.tensors) {
    if (is_plain_shape(tensor)) {
      shapes.push_back(shape_tree(tensor));
    } else {
      tensors.push_back(tensor_tree(tensor, place));
    }
  }
  return {
      {kName, block.name},     {kOperators, std::move(operators)}, {kTensors, std::move(tensors)},
      {kInputs, block.inputs}, {kOutputs, block.outputs},          {kShapes, std::move(shapes)}};
}

}  // namespace

Tree to_tree(const Document& document) {
  return to_tree(document, [](const Bytes&) { return std::nullopt; });
}

Tree to_tree(const Document& document, PlaceData place) {
  using namespace version_field;
  const Version& version = document.version;
  std::vector<Tree> regions;
  regions.reserve(document.blocks.size());
  for (const Block& block : document.blocks) {
    regions.push_back({{region_field::kName, block.name},
                       {region_field::kBlocks, std::vector<Tree>(1, block_tree(block, place))}});
  }
  return {{graph_field::kVersion, Tree{{kMajor, integer(version.major)},
                                       {kMinor, integer(version.minor)},
                                       {kPatch, integer(version.patch)},
                                       {kDraft, flag(version.draft)}}},
          {graph_field::kRegions, std::move(regions)}};
}

}  // namespace assay::formats::tosa
