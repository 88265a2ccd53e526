// A block of a TOSA document while MLIR's operations are added to it.
#pragma once

#include <unordered_map>

#include "formats/tosa/document.h"

namespace assay::formats::mlir {

class BlockDraft;

/// A tensor of some block.
struct TensorRef {
  const BlockDraft* block = nullptr;
  int index = 0;
};

/// Tensors are numbers until `finish`, since a result gets its name last.
class BlockDraft {
 public:
  /// `outer` is the block of the operator that this is a region of.
  explicit BlockDraft(BlockDraft* outer) : outer_(outer) {}

  int add(tosa::TensorEntry tensor);
  /// With the operator that makes it.
  int add_constant(tosa::TensorEntry tensor);
  void add(tosa::OperatorEntry entry, std::vector<int> operands, std::vector<int> results);

  tosa::TensorEntry& tensor(int index) { return tensors_[index]; }

  /// The tensor that stands for one of this block or of any around it. A constant is repeated
  /// here, and anything else is noted in `captured`.
  int local(TensorRef tensor);
  /// The same for a tensor of the block directly around it.
  int stand_in(int outer);

  /// The name of a value that has none, as MLIR would print it.
  std::string next_name() { return "%" + std::to_string(unnamed_++); }

  tosa::Block finish(std::string name) &&;

  std::vector<int> inputs;
  std::vector<int> outputs;
  /// The outer block's tensors that it reads, and that must so become inputs.
  std::vector<int> captured;
  /// The tensor of each variable that it uses.
  std::unordered_map<std::string_view, int> variables;

 private:
  struct Step {
    tosa::OperatorEntry entry;
    std::vector<int> operands;
    std::vector<int> results;
  };

  BlockDraft* outer_;
  std::vector<tosa::TensorEntry> tensors_;
  std::vector<Step> steps_;
  std::unordered_map<int, int> stand_ins_;
  int unnamed_ = 0;
};

}  // namespace assay::formats::mlir
