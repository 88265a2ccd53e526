#include "tools/diff/dump_names.h"

#include <fmt/format.h>

#include "api/ports.h"
#include "base/parse.h"
#include "base/text.h"
#include "tools/file_names.h"

namespace assay::tools {

DumpDirectory::DumpDirectory(const Model& model, const graph::Graph& graph)
    : tensors_(api::ports_of(graph, api::layer_outputs(graph), api::Shapes::kChecked)),
      outputs_(tensors_.size()) {
  const FileNames names(model);
  for (size_t i = 0; i < outputs_; ++i) by_name_.emplace(lower_case(names.of(tensors_[i])), i);
  for (TensorInfo& input : api::ports_of(graph, graph.main().inputs, api::Shapes::kChecked)) {
    tensors_.push_back(std::move(input));
  }
  std::unordered_map<std::string, int> uses;
  for (const TensorInfo& tensor : tensors_) ++uses[lower_case(tensor.name)];
  for (size_t i = 0; i < tensors_.size(); ++i) {
    const std::string name = lower_case(tensors_[i].name);
    if (uses[name] == 1) by_name_.emplace(name, i);
    by_index_.emplace(tensors_[i].index, i);
  }
  for (const graph::Layer& layer : graph.layers) {
    if (layer.subgraph != 0 || layer.outputs.empty()) continue;
    const auto& origin = graph.values[layer.outputs[0]].origin;
    if (!origin || !by_index_.contains(origin->index)) continue;
    by_layer_.emplace(layer.index, by_index_[origin->index]);
    operators_.emplace(layer.index, lower_case(layer.op));
  }
  if (outputs_ > 0) {
    examples_ = fmt::format("{}.npy or {}.bin", names.of(tensors_[0]), tensors_[0].index);
  }
}

bool DumpDirectory::is_number(const DumpEntry& entry) {
  return number_in<int>(entry.stem).has_value();
}

const TensorInfo* DumpDirectory::find(const DumpEntry& entry, DumpNames names) const {
  const std::string stem = lower_case(entry.stem);
  if (const std::optional<int> number = number_in<int>(stem)) {
    if (names == DumpNames::kLayer) return at(by_layer_, *number);
    return names == DumpNames::kIndex ? at(by_index_, *number) : at(by_name_, stem);
  }
  if (const TensorInfo* named = stem.empty() ? nullptr : at(by_name_, stem)) return named;

  const auto [tensor, layer, input] = entry.mention;
  if (tensor && names == DumpNames::kName) return at(by_name_, fmt::to_string(*tensor));
  if (tensor && !(layer && names == DumpNames::kLayer)) return at(by_index_, *tensor);
  if (layer) return at(by_layer_, *layer);
  if (input) return outputs_ + *input < tensors_.size() ? &tensors_[outputs_ + *input] : nullptr;

  // Such as "03_CONV_2D".
  const size_t end = stem.find('_');
  const auto op = operators_.find(number_in<int>(stem.substr(0, end)).value_or(graph::kNone));
  const bool names_operator = op != operators_.end() && op->second == stem.substr(end + 1);
  return names_operator ? at(by_layer_, op->first) : nullptr;
}

}  // namespace assay::tools
