// Finds out whether the images of a batch stay apart, and makes the graph of one.
#include <algorithm>

#include "ops/builder.h"
#include "ops/operator.h"
#include "ops/validate.h"
#include "passes/passes.h"

namespace assay::passes {
namespace {

using graph::Graph;
using graph::Node;
using graph::ValueId;

// Each weight must serve so many positions of an image. Otherwise a batch saves more by reading
// the weights once than its tensors cost by leaving the cache.
constexpr int64_t kLeastReuse = 8;

class Batch {
 public:
  Batch(const Graph& graph, int64_t images)
      : graph_(graph), images_(images), varies_(graph.values.size()) {}

  // Whether each value that depends on an input holds its images one after the other.
  bool trace() {
    const graph::Subgraph& main = graph_.main();
    const auto enter = [&](ValueId value) {
      varies_[value] = true;
      return !shape(value).empty() && shape(value)[0] % images_ == 0 &&
             graph_.values[value].type.size() > 0 && !graph_.values[value].type.block_scaled;
    };
    const auto varies = [&](ValueId value) -> bool { return varies_[value]; };
    if (!std::ranges::all_of(main.inputs, enter)) return false;
    for (const Node& node : main.nodes) {
      // A failed REQUIRE must be the batch's first, and name its position in the batch.
      if (ops::has_effects(node) || node.is_checked) return false;
      if (std::ranges::none_of(node.inputs, varies)) continue;
      if (!std::ranges::all_of(node.outputs, enter) || !keeps_images_apart(node)) return false;
    }
    return std::ranges::all_of(main.outputs, varies);
  }

  Graph first_image() const {
    Graph image = graph_;
    for (size_t value = 0; value < varies_.size(); ++value) {
      if (varies_[value]) image.values[value].type.shape[0] /= images_;
    }
    ops::Builder builder(image);
    for (Node& node : image.main().nodes) {
      if (node.op == Op::kReshape || node.op == Op::kSlice) {
        node.inputs.back() = builder.shape_operand(builder.shape(node.outputs[0]));
      }
    }
    return image;
  }

 private:
  const Shape& shape(ValueId value) const { return graph_.values[value].type.shape; }

  bool keeps_images_apart(const Node& node) const {
    if (ops::has_trait(node.op, ops::kKeepsBytes)) return true;
    const Shape& output = shape(node.outputs[0]);
    const auto varies = [&](ValueId value) -> bool { return varies_[value]; };
    const auto has_other_rows = [&](ValueId value) {
      return varies_[value] && shape(value)[0] != output[0];
    };
    if (std::ranges::any_of(node.inputs, has_other_rows)) return false;

    if (node.op == Op::kTranspose) return node.attributes.get(attr::kPerms)[0] == 0;
    if (ops::has_trait(node.op, ops::kAlongAxis)) {
      return node.attributes.get(attr::kAxis) != 0 && std::ranges::all_of(node.inputs, varies);
    }
    if (ops::has_trait(node.op, ops::kPerImage)) {
      return output.size() > 1 && std::none_of(node.inputs.begin() + 1, node.inputs.end(), varies);
    }
    if (node.op == Op::kRealRescale) {
      return output.size() > 1 && std::all_of(node.inputs.begin() + 1, node.inputs.end(), varies);
    }
    const bool is_matmul = node.op == Op::kMatmul && output.size() > 2;
    const auto lines_up = [&](ValueId value) {
      const bool has_first_axis = shape(value).size() == output.size();
      return varies_[value] ? has_first_axis : !has_first_axis || shape(value)[0] == 1;
    };
    return (is_matmul || ops::has_trait(node.op, ops::kElementwise)) &&
           std::ranges::all_of(node.inputs, lines_up);
  }

  const Graph& graph_;
  int64_t images_;
  std::vector<bool> varies_;
};

// Only between layers can a tensor stay in the cache.
bool gains_by_single_images(const Graph& graph, int64_t images) {
  int layers = 0;
  double weights = 0;
  double products = 0;
  for (const Node& node : graph.main().nodes) {
    if (!ops::has_trait(node.op, ops::kConvolution)) continue;
    const Shape& output = graph.values[node.outputs[0]].type.shape;
    const int64_t positions = graph::element_count(std::span(output).first(output.size() - 1));
    const auto size = static_cast<double>(graph.values[node.inputs[1]].type.size());
    ++layers;
    weights += size;
    products += size * static_cast<double>(positions);
  }
  return layers > 1 && products >= weights * kLeastReuse * static_cast<double>(images);
}

}  // namespace

std::optional<OneImage> take_one_image(const Graph& graph) {
  if (graph.subgraphs.size() > 1 || graph.main().inputs.empty()) return std::nullopt;
  const Shape& first = graph.values[graph.main().inputs[0]].type.shape;
  const int64_t images = first.empty() ? 1 : first[0];
  if (images <= 1 || !gains_by_single_images(graph, images)) return std::nullopt;
  Batch batch(graph, images);
  if (!batch.trace()) return std::nullopt;
  return OneImage{batch.first_image(), images};
}

}  // namespace assay::passes
