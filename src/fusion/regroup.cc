#include "fusion/regroup.h"

#include <algorithm>
#include <unordered_map>

#include "fusion/product.h"
#include "ops/expression.h"
#include "ops/families/convolution.h"
#include "ops/fold.h"
#include "passes/passes.h"
#include "passes/rewriter.h"

namespace assay::fusion {
namespace {

using graph::kNone;
using graph::Node;
using graph::ValueId;
using enum ops::ConvolutionInput::Index;

// One input of a CONCAT: SLICE, CONV2D and perhaps RESCALE.
struct Part {
  Node convolution;
  Crop crop;
  std::optional<ops::RescaleSpec> rescale;
};

// By the value that they end in.
using Parts = std::unordered_map<ValueId, Part>;

bool joins_channels(const Node& node) {
  return node.op == Op::kConcat && node.attributes.get(attr::kAxis) == 3;
}

bool has_stackable_operands(const Cover& cover, const Node& node) {
  const DType dtype = cover.type(node.inputs[kInput]).dtype;
  const graph::TensorType& weights = cover.type(node.inputs[kWeight]);
  const auto is_constant = [&](ValueId id) { return cover.value(id).is_constant(); };
  return (!is_float(dtype) || dtype == DType::kFloat32) && !weights.block_scaled &&
         weights.dtype == (is_float(dtype) ? dtype : DType::kInt8) &&
         cover.type(node.inputs[kBias]).size() == weights.shape[0] &&
         std::all_of(node.inputs.begin() + kWeight, node.inputs.end(), is_constant);
}

void find_parts(const Cover& cover, Parts& parts) {
  for (int index = 0; index < cover.node_count(); ++index) {
    const Node& node = cover.node(index);
    if (node.op != Op::kConv2d ||
        cover.fusable_producer(node.inputs[kInput], Op::kSlice) == kNone ||
        !has_stackable_operands(cover, node)) {
      continue;
    }
    const Product product = match_product(cover, index);
    Part part{node, *product.crop};
    ValueId end = node.outputs[0];
    const auto& rescale = product.narrowing ? product.narrowing : product.rescale;
    if (rescale && rescale->nodes.size() == 1) {
      part.rescale = rescale->spec;
      part.rescale->scales.resize(cover.type(end).shape.back(), Scale{rescale->spec.scales[0]});
      end = rescale->output;
    }
    if (cover.fusable_reader(end, Op::kConcat) != kNone) parts.emplace(end, std::move(part));
  }
}

// Whether they differ only in their weights, biases and scales.
bool are_alike(const passes::Rewriter& rewriter, const Part& a, Part b) {
  const Node &first = a.convolution, &second = b.convolution;
  for (const auto& key : {attr::kPad, attr::kStride, attr::kDilation}) {
    if (first.attributes.get(key) != second.attributes.get(key)) return false;
  }
  for (const size_t zero_point : {kInputZp, kWeightZp}) {
    if (rewriter.constant(first.inputs[zero_point]).real(0) !=
        rewriter.constant(second.inputs[zero_point]).real(0)) {
      return false;
    }
  }
  if (a.rescale && b.rescale) b.rescale->scales = a.rescale->scales;
  return a.rescale == b.rescale && a.crop.whole == b.crop.whole &&
         rewriter.type(first.inputs[kWeight]) == rewriter.type(second.inputs[kWeight]);
}

// Whether it takes share `index` of `count` of the channels, and all of the other axes.
bool takes_share(const passes::Rewriter& rewriter, const Part& part, int64_t index, int64_t count) {
  Shape whole = rewriter.type(part.convolution.inputs[kInput]).shape;
  const Shape start = {0, 0, 0, index * whole.back()};
  whole.back() *= count;
  return part.crop.start == start && rewriter.type(part.crop.whole).shape == whole;
}

ValueId regroup(passes::Rewriter& rewriter, const Node& node, const Parts& parts) {
  if (!joins_channels(node)) return kNone;
  const int64_t count = std::ssize(node.inputs);
  std::vector<ops::Expr> weights, biases;
  std::vector<Scale> scales;
  for (int64_t index = 0; index < count; ++index) {
    if (!parts.contains(node.inputs[index])) return kNone;
    const Part& part = parts.at(node.inputs[index]);
    if (!takes_share(rewriter, part, index, count) ||
        !are_alike(rewriter, parts.at(node.inputs[0]), part)) {
      return kNone;
    }
    weights.emplace_back(rewriter.builder(), part.convolution.inputs[kWeight]);
    biases.emplace_back(rewriter.builder(), part.convolution.inputs[kBias]);
    if (part.rescale)
      scales.insert(scales.end(), part.rescale->scales.begin(), part.rescale->scales.end());
  }

  auto [grouped, crop, rescale] = parts.at(node.inputs[0]);
  grouped.op = Op::kGroupedConv;
  grouped.attributes.set(attr::kGroups, count);
  grouped.inputs[kInput] = crop.whole;
  grouped.inputs[kWeight] = concatenate(weights, 0).id();
  grouped.inputs[kBias] = concatenate(biases, 0).id();
  const ValueId sums = rewriter.copy(grouped, grouped.inputs);
  if (!rescale) return sums;
  rescale->scales = std::move(scales);
  return rewriter.builder().rescale(sums, rewriter.type(node.outputs[0]).dtype, *rescale);
}

}  // namespace

void regroup_convolutions(graph::Graph& graph) {
  Parts parts;
  for (const graph::Subgraph& subgraph : graph.subgraphs) {
    if (std::ranges::any_of(subgraph.nodes, joins_channels)) find_parts({graph, subgraph}, parts);
  }
  if (parts.empty()) return;
  passes::Rewriter::apply(graph, {[&](passes::Rewriter& rewriter, const Node& node) {
                            return regroup(rewriter, node, parts);
                          }});
  passes::remove_dead_nodes(graph);
  ops::fold_constants(graph);
}

}  // namespace assay::fusion
