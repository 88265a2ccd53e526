#include "tools/convert/open_shapes.h"

#include <algorithm>
#include <unordered_map>

#include "api/prepare.h"
#include "base/fail.h"
#include "formats/tosa/lower.h"
#include "formats/tosa/write.h"
#include "ops/attributes.h"
#include "ops/order.h"
#include "tools/convert/fixed_shapes.h"
#include "tools/plain_tosa.h"

namespace assay::tools {
namespace {

using formats::tosa::Block;
using formats::tosa::Document;
using formats::tosa::OperatorEntry;
using formats::tosa::TensorEntry;

void expect_alike(bool are_alike) {
  if (!are_alike) fail<UnsupportedError>("the graph depends on the batch");
}

// Makes unknown in `block` what differs in `other`.
class Merger {
 public:
  Merger(Block& block, const Block& other) : block_(block), other_(other) {
    expect_alike(block.operators.size() == other.operators.size() &&
                 block.tensors.size() == other.tensors.size());
    for (size_t i = 0; i < block.tensors.size(); ++i) {
      positions_[block.tensors[i].name] = i;
      other_positions_[other.tensors[i].name] = i;
    }
  }

  void run() {
    std::vector<bool> is_open(block_.tensors.size());
    for (size_t i = 0; i < block_.operators.size(); ++i) {
      OperatorEntry& entry = block_.operators[i];
      expect_same(entry, other_.operators[i]);
      if (entry.op != name_of(Op::kReshape) && entry.op != name_of(Op::kSlice)) continue;
      open_sizes(entry);
      is_open[positions_.at(entry.inputs.back())] = true;
    }
    for (size_t i = 0; i < block_.tensors.size(); ++i) {
      TensorEntry& tensor = block_.tensors[i];
      const TensorEntry& twin = other_.tensors[i];
      expect_alike(tensor.dtype == twin.dtype && tensor.shape.size() == twin.shape.size());
      expect_alike(is_open[i] || tensor.data.text() == twin.data.text());
      expect_alike(tensor.shape == twin.shape || !(tensor.data || tensor.variable));
      for (size_t axis = 0; axis < twin.shape.size(); ++axis) {
        if (tensor.shape[axis] != twin.shape[axis]) tensor.shape[axis] = kUnknownDimension;
      }
    }
  }

 private:
  void expect_same(const OperatorEntry& entry, const OperatorEntry& twin) const {
    const auto same_tensor = [&](const std::string& name, const std::string& other) {
      return positions_.at(name) == other_positions_.at(other);
    };
    const auto same_field = [](const auto& field, const auto& other) {
      return field.name == other.name && field.value == other.value;
    };
    expect_alike(entry.op == twin.op &&
                 std::ranges::equal(entry.inputs, twin.inputs, same_tensor) &&
                 std::ranges::equal(entry.outputs, twin.outputs, same_tensor) &&
                 std::ranges::equal(entry.attributes.all(), twin.attributes.all(), same_field));
  }

  // Checking the result shows whether -1 means what the size did.
  void open_sizes(OperatorEntry& entry) {
    const size_t position = positions_.at(entry.inputs.back());
    const std::span ours = block_.tensors[position].data.as<int64_t>(),
                    theirs = other_.tensors[position].data.as<int64_t>();
    expect_alike(ours.size() == theirs.size());
    Shape sizes(ours.begin(), ours.end());
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] != theirs[i]) sizes[i] = kUnknownDimension;
    }
    block_.tensors[position].data = Bytes::owning(std::move(sizes));
    entry.attributes.set(attr::kToEnd.name, int64_t{1});
  }

  Block& block_;
  const Block& other_;
  std::unordered_map<std::string_view, size_t> positions_;
  std::unordered_map<std::string_view, size_t> other_positions_;
};

std::vector<Shape> shapes_in(const Document& document,
                             const std::vector<std::string> Block::* ends) {
  const Block& main = document.blocks[0];
  std::vector<Shape> shapes;
  for (const std::string& name : main.*ends)
    shapes.push_back(std::ranges::find(main.tensors, name, &TensorEntry::name)->shape);
  return shapes;
}

// With the inputs of `fixed`, every tensor must get the shape that it has there.
void expect_covers(const Document& open, const Document& fixed, const Options& options) {
  graph::Graph graph = formats::tosa::lower(open, shapes_in(fixed, &Block::inputs));
  const Document settled = to_plain_tosa(graph, options);
  expect_alike(shapes_in(settled, &Block::outputs) == shapes_in(fixed, &Block::outputs));
  const std::vector<TensorEntry>&ours = settled.blocks[0].tensors,
        &theirs = fixed.blocks[0].tensors;
  // A batch of 1 may need fewer operators.
  if (ours.size() == theirs.size())
    expect_alike(std::ranges::equal(ours, theirs, {}, &TensorEntry::shape, &TensorEntry::shape));
}

}  // namespace

std::optional<Document> as_declared(const formats::ParsedModel& model, const Options& options,
                                    std::span<const TensorInfo> inputs) {
  if (model.outline()) return std::nullopt;
  graph::Graph graph = model.lower(options, shapes_at(inputs, 1));
  if (graph.version.starts_with("0.")) return std::nullopt;
  bool is_draft = true;
  try {
    graph::Graph checked = graph;
    is_draft = api::check(checked, options).needs.contains("1.1");
  } catch (const GraphError&) {
    is_draft = !graph.version.starts_with("1.0");  // Other sizes than 1 may suit it.
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    graph::Value& input = graph.values[graph.main().inputs[i]];
    input.type.shape = inputs[i].shape;
    input.ranked = inputs[i].ranked;
  }
  for (graph::Subgraph& subgraph : graph.subgraphs) {
    std::erase_if(subgraph.nodes, [](const graph::Node& node) {
      return node.op == Op::kConst || node.op == Op::kConstShape;
    });
    ops::order_nodes(graph, subgraph);
  }
  return formats::tosa::to_document(graph, {.minor = is_draft ? 1 : 0, .draft = is_draft});
}

std::optional<Document> with_open_batch(const formats::ParsedModel& model, const Options& options,
                                        std::span<const TensorInfo> inputs) {
  if (shapes_at(inputs, 1) == shapes_at(inputs, 2)) return std::nullopt;
  const auto document_for = [&](int64_t batch) {
    Document document;
    write_whole_or_integers(model.lower(options, shapes_at(inputs, batch)), options,
                            [&](graph::Graph part) { document = to_plain_tosa(part, options); });
    return document;
  };
  try {
    Document open = document_for(2);
    const Document other = document_for(7);
    expect_alike(open.blocks.size() == other.blocks.size());
    for (size_t i = 0; i < open.blocks.size(); ++i) Merger(open.blocks[i], other.blocks[i]).run();
    for (const int64_t batch : {1, 3}) expect_covers(open, document_for(batch), options);
    return open;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay::tools
