#include "formats/tflite/signatures.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"

namespace assay::formats::tflite {
namespace {

constexpr std::string_view kCalls[] = {"then_subgraph_index", "else_subgraph_index",
                                       "cond_subgraph_index", "body_subgraph_index",
                                       "init_subgraph_index", "decomposition_subgraph_index"};

}  // namespace

void choose_signature(Model& model, std::string_view name) {
  const auto chosen = std::ranges::find(model.signatures, name, &graph::Signature::name);
  if (chosen == model.signatures.end()) {
    std::vector<std::string> names;
    names.reserve(model.signatures.size());
    for (const graph::Signature& signature : model.signatures)
      names.push_back(quote(signature.name));
    fail<InputError>("the model has no signature {}; it has {}", quote(name),
                     names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
  }
  const int first = chosen->subgraph;
  const auto swapped = [&](int64_t index) -> int64_t {
    return index == first ? 0 : index == 0 ? first : index;
  };
  std::swap(model.subgraphs[0], model.subgraphs[first]);
  for (Subgraph& subgraph : model.subgraphs) {
    for (OperatorEntry& op : subgraph.operators) {
      for (const std::string_view call : kCalls) {
        if (!op.is_custom && op.options.find(call) != nullptr)
          op.options.set(call, swapped(op.options.integer(call)));
      }
    }
  }
}

std::vector<bool> reachable_subgraphs(const Model& model) {
  std::vector<bool> is_reachable(model.subgraphs.size());
  for (std::vector<int64_t> open = {0}; !open.empty();) {
    const int64_t index = open.back();
    open.pop_back();
    if (index < 0 || index >= std::ssize(is_reachable) || is_reachable[index]) continue;
    is_reachable[index] = true;
    for (const OperatorEntry& op : model.subgraphs[index].operators) {
      for (const std::string_view call : kCalls) {
        if (!op.is_custom && op.options.find(call) != nullptr)
          open.push_back(op.options.integer(call));
      }
    }
  }
  return is_reachable;
}

}  // namespace assay::formats::tflite
