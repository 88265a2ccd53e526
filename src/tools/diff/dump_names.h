// Which tensor a dump's name or heading stands for.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/diff/diff.h"
#include "tools/diff/dump_source.h"

namespace assay::tools {

class DumpDirectory {
 public:
  DumpDirectory(const Model& model, const graph::Graph& graph);

  /// Whether the entry's name is a bare number, whose meaning is in question.
  static bool is_number(const DumpEntry& entry);

  /// Null if there is none. `names` says what a bare number is.
  const TensorInfo* find(const DumpEntry& entry, DumpNames names) const;

  std::span<const TensorInfo> layer_outputs() const { return {tensors_.data(), outputs_}; }
  const std::string& examples() const { return examples_; }

 private:
  template <class Key>
  const TensorInfo* at(const std::unordered_map<Key, size_t>& positions, const Key& key) const {
    const auto found = positions.find(key);
    return found == positions.end() ? nullptr : &tensors_[found->second];
  }

  /// The layers' outputs, and then the inputs.
  std::vector<TensorInfo> tensors_;
  size_t outputs_;
  std::unordered_map<std::string, size_t> by_name_;
  std::unordered_map<int, size_t> by_index_;
  std::unordered_map<int, size_t> by_layer_;
  std::unordered_map<int, std::string> operators_;
  std::string examples_ = "none, since it has no layer";
};

}  // namespace assay::tools
