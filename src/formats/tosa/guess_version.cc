#include "formats/tosa/guess_version.h"

#include <algorithm>

#include "formats/tosa/schema.h"

namespace assay::formats::tosa {
namespace {

constexpr int kRegionSlots = 2;
constexpr int kQuantInfoSlot = 6;
constexpr uint32_t kFirstTypeOf050 = 10;

Shape shape_named(const FlatTable& block, std::span<const std::string> names, size_t index) {
  for (const FlatTable& tensor : block.tables(block_field::kTensors.slot)) {
    if (index < names.size() && tensor.text(tensor_field::kName.slot) == names[index]) {
      return tensor.scalars<int32_t, int64_t>(tensor_field::kShape.slot);
    }
  }
  return {};
}

// 0.30 subtracts a transposed convolution's pads from the output's size, and 0.40 adds them.
bool adds_pads(const FlatTable& block, const FlatTable& op, const FlatTable& attribute) {
  const std::vector<std::string> inputs = op.texts(operator_field::kInputs.slot);
  const Shape input = shape_named(block, inputs, 0), weight = shape_named(block, inputs, 1);
  const Shape output = shape_named(block, op.texts(operator_field::kOutputs.slot), 0);
  const Shape pad = attribute.scalars<int32_t, int64_t>(0);
  const Shape stride = attribute.scalars<int32_t, int64_t>(1);
  if (input.size() != 4 || weight.size() != 4 || output.size() != 4 || pad.size() != 4 ||
      stride.size() != 2) {
    return false;
  }
  const auto growth = [&](int axis) {
    return output[axis] - (input[axis] - 1) * stride[axis - 1] - weight[axis];
  };
  return growth(1) == pad[0] + pad[1] && growth(2) == pad[2] + pad[3] &&
         (growth(1) != 0 || growth(2) != 0);
}

// The oldest minor version that could have written the operator.
int oldest_writer(const FlatTable& block, const FlatTable& op) {
  const Version v030{0, 30};
  const std::string name =
      enumerator_name(op.scalar<uint32_t>(operator_field::kOp.slot), operator_names(v030));
  const FlatTable attribute = op.table(operator_field::kAttribute.slot);
  const int fields = static_cast<int>(attribute_table(v030, name).fields.size());
  if (name == "RESIZE") return attribute.slot_count() < fields ? 40 : 30;
  if (name == "TRANSPOSE_CONV2D" && adds_pads(block, op, attribute)) return 40;
  // 0.50 appended accum_dtype to some attributes.
  return attribute.has(name == "AVG_POOL2D" ? fields - 1 : fields) ? 50 : 30;
}

}  // namespace

Version guess_version(const FlatTable& root) {
  const std::vector<FlatTable> blocks = root.tables(graph_field::kBlocks.slot);
  if (!blocks.empty() && blocks.front().slot_count() <= kRegionSlots) return {0, 60};
  int minor = 30;
  for (const FlatTable& block : blocks) {
    for (const FlatTable& op : block.tables(block_field::kOperators.slot)) {
      if (op.has(kQuantInfoSlot)) return {0, 23};
      minor = std::max(minor, oldest_writer(block, op));
    }
    for (const FlatTable& tensor : block.tables(block_field::kTensors.slot)) {
      if (tensor.scalar<uint32_t>(tensor_field::kType.slot) >= kFirstTypeOf050) minor = 50;
    }
  }
  return {0, minor};
}

}  // namespace assay::formats::tosa
