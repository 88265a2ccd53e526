#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "ops/check.h"
#include "ops/families/rescale.h"

namespace assay::ops {

/// Appends nodes to a subgraph. Each is checked as it is added, which gives its outputs their
/// shapes. Adding a value invalidates what type() returned.
class Builder {
 public:
  using ValueId = graph::ValueId;

  explicit Builder(graph::Graph& graph, int subgraph = 0) : graph_(graph), subgraph_(subgraph) {}

  graph::Graph& graph() const { return graph_; }
  const graph::TensorType& type(ValueId value) const { return graph_.values[value].type; }
  DType dtype(ValueId value) const { return type(value).dtype; }
  Shape shape(ValueId value) const { return type(value).shape; }

  /// Lists a layer of the file. The nodes added from now on are its parts.
  void begin_layer(graph::Layer layer);
  void end_layer() { layer_ = graph::kNone; }
  /// Its index in Graph::layers.
  int layer() const { return layer_; }
  std::span<const graph::Node> nodes() const { return graph_.subgraphs[subgraph_].nodes; }

  /// Adds an input of the subgraph, or lists a value as its output, as a tensor of that name.
  ValueId input(const std::string& name, DType dtype, const Shape& shape);
  void output(const std::string& name, ValueId value);

  ValueId constant(DType dtype, Shape shape, Bytes data);
  ValueId constant(const TensorView& tensor);
  /// A constant of shape [n]; for DType::kShape, a shape operand.
  ValueId integers(DType dtype, std::span<const int64_t> values);
  ValueId shape_operand(const Shape& values) { return integers(DType::kShape, values); }
  /// A constant of one element and the given rank. With rank 1 it is a zero point or a shift.
  ValueId integer(DType dtype, int64_t value, int rank = 1);
  ValueId real(DType dtype, double value, int rank = 1);

  /// Adds a node whose one output has `dtype`, and returns that.
  ValueId add(Op op, std::vector<ValueId> inputs, DType dtype, graph::Attributes attributes = {});

  /// Adds a node whose outputs exist.
  void add(graph::Node node);

  /// Leaves the node to validate(), as one with subgraphs or unknown dimensions must be.
  void add_unchecked(graph::Node node);

  /// A value for add() to give a shape to.
  ValueId result(DType dtype);

  /// These add nothing if `value` is already what is asked for.
  ValueId reshape(ValueId value, const Shape& shape);
  ValueId cast(ValueId value, DType dtype);

  ValueId transpose(ValueId value, const std::vector<int64_t>& permutation);
  ValueId slice(ValueId value, const Shape& start, const Shape& size);
  ValueId rescale(ValueId value, DType dtype, const RescaleSpec& spec);
  ValueId clamp(ValueId value, double lowest, double highest);

  /// What the nodes so far need.
  const Findings& findings() const { return findings_; }

 private:
  void name(ValueId value, const std::string& name);

  graph::Graph& graph_;
  int subgraph_;
  int layer_ = graph::kNone;
  Findings findings_;
};

}  // namespace assay::ops
