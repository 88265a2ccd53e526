#include "formats/mlir/block_draft.h"

#include "base/fail.h"
#include "formats/tosa/unique_names.h"
#include "graph/op.h"

namespace assay::formats::mlir {

int BlockDraft::add(tosa::TensorEntry tensor) {
  tensors_.push_back(std::move(tensor));
  return static_cast<int>(tensors_.size()) - 1;
}

int BlockDraft::add_constant(tosa::TensorEntry tensor) {
  const Op op = tensor.dtype == DType::kShape ? Op::kConstShape : Op::kConst;
  const int index = add(std::move(tensor));
  add({std::string(name_of(op))}, {}, {index});
  return index;
}

void BlockDraft::add(tosa::OperatorEntry entry, std::vector<int> operands,
                     std::vector<int> results) {
  steps_.push_back({std::move(entry), std::move(operands), std::move(results)});
}

int BlockDraft::local(TensorRef tensor) {
  if (tensor.block == this) return tensor.index;
  if (outer_ == nullptr) fail<GraphError>("an operand must be defined around its use");
  return stand_in(outer_->local(tensor));
}

int BlockDraft::stand_in(int outer) {
  if (const auto found = stand_ins_.find(outer); found != stand_ins_.end()) return found->second;
  const tosa::TensorEntry& original = outer_->tensor(outer);
  if (original.data) return stand_ins_[outer] = add_constant(original);
  captured.push_back(outer);
  return stand_ins_[outer] = add(original);
}

tosa::Block BlockDraft::finish(std::string name) && {
  // Inputs and outputs come first, so that they keep their names.
  tosa::UniqueNames unique;
  std::vector<bool> is_named(tensors_.size());
  const auto names_of = [&](const std::vector<int>& indices) {
    std::vector<std::string> names;
    for (const int index : indices) {
      if (!is_named[index]) tensors_[index].name = unique.make(tensors_[index].name);
      is_named[index] = true;
      names.push_back(tensors_[index].name);
    }
    return names;
  };
  tosa::Block block{
      .name = std::move(name), .inputs = names_of(inputs), .outputs = names_of(outputs)};
  block.operators.reserve(steps_.size());
  for (Step& step : steps_) {
    step.entry.inputs = names_of(step.operands);
    step.entry.outputs = names_of(step.results);
    block.operators.push_back(std::move(step.entry));
  }
  block.tensors = std::move(tensors_);
  return block;
}

}  // namespace assay::formats::mlir
