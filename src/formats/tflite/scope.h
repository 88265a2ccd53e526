// The lowering of one subgraph: which values of the graph hold which of its tensors.
#pragma once

#include <vector>

#include "formats/tflite/context.h"
#include "formats/tflite/encoding.h"

namespace assay::formats::tflite {

class Scope {
 public:
  Scope(Context& context, const Subgraph& subgraph, int target);

  void lower(const std::vector<Argument>& arguments);

  Context& context() const { return context_; }
  ops::Builder& builder() { return builder_; }
  const Tensor& tensor(int index) const;

  /// A tensor's bits as the file has them, which differ from its working form for uint8 and int4.
  Expr bits(int index);
  void set_bits(int index, const Expr& value);

  /// A tensor in the form that Encoding describes.
  Expr working(int index);
  void set_working(int index, const Expr& value);

  /// The variable that a resource tensor is the handle of.
  int handle(int index) const;
  void set_handle(int index, int variable) { bindings_[index].variable = variable; }

  /// Reads the variable behind a state tensor, which takes `shape`; and writes it.
  Expr read_state(int index, const Shape& shape);
  void write_state(int index, const Expr& value);

  Expr read_variable(int variable);
  void write_variable(int variable, const Expr& value);

 private:
  struct Binding {
    graph::ValueId bits = graph::kNone;
    graph::ValueId working = graph::kNone;
    int variable = graph::kNone;
  };

  void bind_inputs(const std::vector<Argument>& arguments);
  void lower_layer(int index);
  std::vector<graph::ValueId> values_of(const std::vector<int>& indices) const;
  void name(graph::ValueId value, int index);
  void expect_type(int index, const Expr& value) const;
  graph::Subgraph& target() { return context_.graph().subgraphs[target_]; }

  Context& context_;
  const Subgraph& subgraph_;
  int target_;
  ops::Builder builder_;
  std::vector<Binding> bindings_;
  /// Values before this one belong to earlier layers.
  graph::ValueId first_new_value_ = 0;
};

}  // namespace assay::formats::tflite
