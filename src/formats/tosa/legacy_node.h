#pragma once

#include <string_view>

#include "base/fail.h"
#include "formats/tosa/attributes.h"
#include "formats/tosa/document.h"
#include "ops/builder.h"

namespace assay::formats::tosa {

/// An operator of a version before 1.0 while it is turned into one of 1.0.
struct LegacyNode {
  using ValueId = graph::ValueId;

  ops::Builder& builder;
  const Version& version;
  /// As the old schema names them.
  const Fields& fields;
  graph::Node node;

  DType input_type(size_t index = 0) const { return builder.dtype(node.inputs[index]); }
  Shape input_shape(size_t index = 0) const { return builder.shape(node.inputs[index]); }
  DType output_type() const { return builder.dtype(node.outputs[0]); }
  int64_t integer(std::string_view name) const { return fields.integer(name); }
  const std::vector<int64_t>& list(std::string_view name) const { return fields.integers(name); }

  template <class... Args>
  static void error_if(bool condition, fmt::format_string<Args...> rule, Args&&... values) {
    if (condition)
      fail<GraphError>("ERROR_IF: {}", fmt::format(rule, std::forward<Args>(values)...));
  }

  /// These turn an attribute into the next input.
  void append_shape(std::string_view name) {
    node.inputs.push_back(builder.shape_operand(list(name)));
  }
  void append_list(std::string_view name, DType dtype);
  void append_integer(std::string_view name, DType dtype);

  /// Adds the node to the graph. The attributes that it lacks are the fields of the same names.
  void emit() {
    take_attributes(fields, node);
    builder.add(std::move(node));
  }

  /// Adds a node that makes this one's output.
  void emit_as(Op op, std::vector<ValueId> inputs) const {
    builder.add({op, std::move(inputs), node.outputs});
  }
};

void upgrade_convolution(LegacyNode& legacy);
void upgrade_transposed_convolution(LegacyNode& legacy);
void upgrade_fully_connected(LegacyNode& legacy);
void upgrade_resize(LegacyNode& legacy);

}  // namespace assay::formats::tosa
