#include "cases/generate/tosa/draft.h"

#include <algorithm>

#include "cases/inputs.h"
#include "graph/fit.h"
#include "ops/operator.h"
#include "ops/validate.h"

namespace assay::cases::tosa {

Draft::Draft(Draws& draws, const Bounds& bounds, Format format)
    : cases::Draft(draws, bounds, format) {
  specimen_.model = graph::Graph{.format = "TOSA", .version = "1.0.0"};
}

Spread Draft::spread(int value, int64_t zero) {
  const graph::Value& known = graph().values[value];
  const auto offset = static_cast<double>(zero);
  if (known.is_constant())
    return spread_of({known.type.dtype, known.type.shape, known.data.data()}, offset);
  const std::vector<int>& inputs = graph().main().inputs;
  const auto input = std::ranges::find(inputs, value);
  if (input != inputs.end()) return spread_of(specimen_.inputs[input - inputs.begin()], offset);
  if (!latest_ || latest_->first != value) {
    expect_fit(std::cmp_less_equal(known.type.bytes(), bounds_.most_bytes / 8),
               "the graph has grown enough");
    Specimen so_far = specimen_;
    ops::Builder(std::get<graph::Graph>(so_far.model)).output("last", value);
    compute_outputs(so_far);
    latest_.emplace(value, std::move(so_far.outputs[0]));
  }
  return spread_of(latest_->second, offset);
}

int Draft::input(const std::string& name, DType dtype, const Shape& shape,
                 const std::optional<Domain>& domain) {
  input_values(name, dtype, shape, domain.value_or(Domain::of(dtype)));
  return builder().input(fmt::format("input-{}", graph().main().inputs.size()), dtype, shape);
}

int Draft::constant(const std::string& name, DType dtype, const Shape& shape,
                    const std::optional<Domain>& domain) {
  return builder().constant(
      constant_values(name, dtype, shape, domain.value_or(Domain::of(dtype))));
}

int Draft::apply(std::vector<int> inputs, DType dtype, graph::Attributes attributes, int results) {
  graph::Node node{*ops::op_named(op), std::move(inputs), {}, std::move(attributes)};
  for (const graph::AttributeKey& key : ops::operator_of(node.op).attributes) {
    if (key.name == attr::kNanMode.name) {
      const bool ignores = is_float(type()) && draws().flag("PROPAGATE|IGNORE");
      node.attributes.set(attr::kNanMode, ignores ? NanMode::kIgnore : NanMode::kPropagate);
    }
    if (key.name == attr::kLocalBound.name)
      node.attributes.set(key,
                          int64_t{is_float(type()) && draws().flag("no local_bound|local_bound")});
  }
  for (int i = 0; i < results; ++i) node.outputs.push_back(builder().result(dtype));
  builder().add(node);
  const graph::TensorType& result = graph().values[node.outputs[0]].type;
  expect_fit(std::cmp_less_equal(result.bytes(), bounds_.most_bytes), "its result is too large");
  return node.outputs[0];
}

void Draft::add_outputs() {
  std::vector<int> outputs = std::exchange(graph().main().outputs, {});
  if (outputs.empty()) outputs = graph().main().nodes.back().outputs;
  // A compiler must keep an inner tensor that is also an output.
  if (history.size() > 2 && draws().flag("one output|an inner tensor as a second output", 5))
    outputs.push_back(history[history.size() / 2]);
  for (const int output : outputs)
    builder().output(fmt::format("result-{}", graph().main().outputs.size()), output);
  expect_fit(ops::validate(graph()).unpredictable.empty(), "it is beyond the level 8K");
}

Specimen Draft::finish() {
  add_outputs();
  return finished();
}

Specimen Draft::finish_invalid() {
  Specimen specimen = finish();
  auto& broken = std::get<graph::Graph>(specimen.model);
  break_a_rule(draws(), broken);
  graph::Graph copy = broken;
  try {
    ops::validate(copy);
  } catch (const GraphError& error) {
    specimen.broken_rule = error.what();
  }
  expect_fit(!specimen.broken_rule.empty(), "the change breaks no rule");
  for (size_t i = 0; i < specimen.inputs.size(); ++i) {
    graph::TensorType type = broken.values[broken.main().inputs[i]].type;
    type.shape.insert(type.shape.begin(), specimen.steps);
    Tensor& input = specimen.inputs[i];
    if (input.dtype() != type.dtype || input.shape() != type.shape)
      input = Tensor(type.dtype, type.shape);
  }
  specimen.outputs.clear();
  specimen.accuracy.clear();
  return specimen;
}

int any_tensor(Draft& d) {
  Domain domain = Domain::of(d.type());
  domain.has_specials = d.type() != DType::kFloat8E4M3;
  return d.input("input", d.type(), d.any_shape(1, 6), domain);
}

int images(Draft& d) { return d.input("input", d.type(), d.image_shape()); }

}  // namespace assay::cases::tosa
