// What the samplers of TOSA's operators build with. The types come from the operator table.
#pragma once

#include <vector>

#include "cases/generate/draft.h"
#include "ops/attributes.h"
#include "ops/builder.h"

namespace assay::cases::tosa {

class Draft : public cases::Draft {
 public:
  Draft(Draws& draws, const Bounds& bounds, Format format);

  graph::Graph& graph() { return std::get<graph::Graph>(specimen_.model); }
  ops::Builder builder(int subgraph = 0) { return ops::Builder(graph(), subgraph); }
  DType dtype(int value) { return graph().values[value].type.dtype; }
  Shape shape(int value) { return graph().values[value].type.shape; }
  /// For a node's result, this runs the graph so far.
  Spread spread(int value, int64_t zero = 0);

  int input(const std::string& name, DType dtype, const Shape& shape,
            const std::optional<Domain>& domain = {});
  int constant(const std::string& name, DType dtype, const Shape& shape,
               const std::optional<Domain>& domain = {});
  /// A zero point, as an operand.
  int zero(const std::string& name, DType dtype) {
    return builder().integer(dtype, zero_point(name, dtype));
  }
  int sizes(const Shape& values) { return builder().shape_operand(values); }

  /// Adds a node of the operator `op`, with the attributes that are drawn alike for all.
  int apply(std::vector<int> inputs, DType dtype, graph::Attributes attributes = {},
            int results = 1);

  /// The outputs are those of the last node, unless some were added.
  Specimen finish();
  /// The same graph after one small change that breaks an ERROR_IF.
  Specimen finish_invalid();
  void check(int last) { spread(last); }

 private:
  void add_outputs();

  std::optional<std::pair<int, Tensor>> latest_;
};

/// Changes the last node of a checked graph, or an operand of it.
void break_a_rule(Draws& draws, graph::Graph& graph);

int any_tensor(Draft& d);
int images(Draft& d);

using Sampler = cases::Sampler<Draft>;

std::vector<Sampler> elementwise_samplers();
std::vector<Sampler> layout_samplers();
std::vector<Sampler> window_samplers();

}  // namespace assay::cases::tosa
