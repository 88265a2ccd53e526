#include <algorithm>
#include <set>

#include "cases/generate/cutting.h"
#include "ops/attributes.h"
#include "ops/builder.h"

namespace assay::cases {
namespace {

class TosaCutting : public Cutting {
 public:
  explicit TosaCutting(const Cutting& cutting) : Cutting(cutting) {}

  graph::Graph cut(const graph::Graph& whole) {
    graph::Graph part = whole;
    part.main() = {whole.main().name};
    part.layers.clear();
    for (graph::Subgraph& subgraph : part.subgraphs) {
      for (graph::Node& node : subgraph.nodes) node.layer = graph::kNone;
    }
    const auto name = [&](int id, std::string_view stem, size_t number) {
      graph::Value& value = part.values[id];
      value.origin = std::make_shared<TensorInfo>(
          TensorInfo{fmt::format("{}-{}", stem, number), id, value.type.dtype, value.type.shape});
    };
    std::set<int> taken;
    const auto take = [&](int id, const std::string& role) {
      if (!taken.insert(id).second) return;
      graph::Value& value = part.values[id];
      expect_fit(!value.type.block_scaled, "it is block-scaled");
      if (value.is_constant()) {
        const bool is_sizes = value.type.dtype == DType::kShape;
        const Part kept =
            is_sizes ? Part{{0}, value.type.shape} : part_of(role, value.type.shape, false);
        value.data = Bytes::copy_of(
            constant(role, {value.type.dtype, value.type.shape, value.data.data()}, kept, is_sizes)
                .bytes());
        value.type.shape = kept.size;
        return;
      }
      value.type.shape =
          add_input(id, role, !is_float(value.type.dtype) && bits_of(value.type.dtype) <= 16, 0);
      name(id, "input", part.main().inputs.size());
      part.main().inputs.push_back(id);
    };
    for (int64_t layer = first_; layer < end_; ++layer) {
      graph::Node node = whole.main().nodes[layer];
      node.layer = graph::kNone;
      for (size_t i = 0; i < node.inputs.size(); ++i) take(node.inputs[i], role(layer, i));
      if (crops_)
        simplify_attributes(node,
                            end_ - first_ > 1 ? fmt::format("layer {} ", layer - first_) : "");
      for (const int id : node.outputs) taken.insert(id), part.values[id].ranked = false;
      ops::Builder(part).add(std::move(node));
    }
    for (const int id : outputs()) {
      take(id, "output");
      if (std::ranges::count(part.main().inputs, id) == 0)
        name(id, "result", part.main().outputs.size());
      part.main().outputs.push_back(id);
    }
    return part;
  }

 private:
  void simplify_attributes(graph::Node& node, const std::string& prefix) {
    for (const auto& key :
         {attr::kStride, attr::kDilation, attr::kKernel, attr::kPad, attr::kOutPad}) {
      if (node.attributes.find(key) == nullptr) continue;
      Shape list = node.attributes.get(key);
      for (size_t i = 0; i < list.size(); ++i)
        list[i] = draws_.kept(fmt::format("{}{}[{}]", prefix, key.name, i), list[i],
                              key.name.ends_with("pad") ? 0 : 1, Aspect::kAttribute);
      node.attributes.set(key, list);
    }
  }
};

}  // namespace

Specimen cut(const Cutting& cutting, const graph::Graph& whole) {
  TosaCutting of_format(cutting);
  return of_format.finish(of_format.cut(whole));
}

}  // namespace assay::cases
