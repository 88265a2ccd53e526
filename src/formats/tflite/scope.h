// The lowering of one subgraph: which values of the graph hold which of its tensors.
#pragma once

#include <optional>
#include <vector>

#include "formats/tflite/context.h"
#include "formats/tflite/encoding.h"

namespace assay::formats::tflite {

class Scope {
 public:
  /// `builder` adds to the subgraph `target` of the graph.
  Scope(Context& context, const Subgraph& subgraph, int target, ops::Builder& builder);

  void lower(const std::vector<Argument>& arguments);

  /// A tensor's bits, or the handle of a variable.
  struct Passed {
    graph::ValueId bits = graph::kNone;
    int variable = graph::kNone;
  };

  Passed passed(int index);
  void receive(int index, const Passed& value);

  /// Lowers a subgraph of the file as a part of the current layer, and returns its outputs.
  std::vector<Passed> call_inline(int64_t subgraph, const std::vector<Passed>& arguments);

  /// The elements of a tensor, which a run works out first if they depend on its inputs.
  Bytes values(graph::ValueId bits) { return context_.values_of(bits, target_); }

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

  /// A variable that the layer which writes tensor `owner` keeps to itself.
  int own_variable(int owner, std::string_view role, DType dtype, const Shape& shape,
                   int8_t first_bytes = 0);

  /// In a run where the scalar `condition` is false, later layers leave state and outputs as they
  /// were.
  void stop_unless(const Expr& condition, int owner);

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
  void lower_inline(const OperatorEntry& op);
  std::vector<graph::ValueId> values_of(const std::vector<int>& indices) const;
  void name(graph::ValueId value, int index);
  void expect_type(int index, const Expr& value) const;
  graph::Subgraph& target() { return context_.graph().subgraphs[target_]; }

  Context& context_;
  const Subgraph& subgraph_;
  int target_;
  ops::Builder& builder_;
  /// If its layers and tensors are only parts of the caller's layer, its number in the file.
  std::optional<int64_t> inlined_;
  std::vector<Binding> bindings_;
  /// Values before this one belong to earlier layers.
  graph::ValueId first_new_value_ = 0;
  /// The variable that says whether this run has come so far, if an earlier layer may stop it.
  int is_running_ = graph::kNone;
};

}  // namespace assay::formats::tflite
