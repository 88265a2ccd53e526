// Subgraphs and resource variables.
#include <algorithm>

#include "formats/tflite/builtins.h"
#include "formats/tflite/scope.h"

namespace assay::formats::tflite {
namespace {

// A node that passes the layer's inputs from `first` on to the subgraphs in these options.
graph::Node calling(const LayerLowering& layer, Op op, size_t first,
                    std::initializer_list<std::string_view> options) {
  Scope& scope = layer.scope();
  graph::Node node{op};
  std::vector<Argument> arguments;
  for (size_t i = first; i < layer.op().inputs.size(); ++i) {
    const int index = layer.input_index(i);
    if (scope.tensor(index).is_resource) {
      arguments.push_back({.variable = scope.handle(index)});
    } else {
      arguments.push_back({scope.bits(index).shape()});
      node.inputs.push_back(scope.bits(index).id());
    }
  }
  for (const std::string_view option : options) {
    node.subgraphs.push_back(scope.context().lower_subgraph(layer.option(option), arguments));
  }
  return node;
}

void add_call(const LayerLowering& layer, graph::Node node) {
  Scope& scope = layer.scope();
  std::vector<int> results = layer.op().outputs;
  std::erase_if(results, [&](int index) { return scope.tensor(index).is_resource; });
  for (const int index : results)
    node.outputs.push_back(layer.builder().result(Encoding(scope.tensor(index)).dtype()));
  layer.builder().add(node);
  for (size_t i = 0; i < results.size(); ++i)
    scope.set_bits(results[i], {layer.builder(), node.outputs[i]});
}

using Values = std::vector<Scope::Passed>;

Values arguments_from(const LayerLowering& layer, size_t first) {
  Values arguments;
  for (size_t i = first; i < layer.op().inputs.size(); ++i)
    arguments.push_back(layer.scope().passed(layer.input_index(i)));
  return arguments;
}

void set_results(const LayerLowering& layer, const Values& results) {
  expect(results.size() == layer.op().outputs.size(), "it has {} outputs, but its subgraph has {}",
         layer.op().outputs.size(), results.size());
  for (size_t i = 0; i < results.size(); ++i)
    layer.scope().receive(layer.output_index(i), results[i]);
}

bool holds(const LayerLowering& layer, const Values& condition) {
  const bool is_flag = condition.size() == 1 && condition[0].bits != graph::kNone &&
                       layer.builder().dtype(condition[0].bits) == DType::kBool &&
                       layer.builder().type(condition[0].bits).size() == 1;
  expect(is_flag, "its condition must be one bool");
  return layer.scope().values(condition[0].bits).as<uint8_t>()[0] != 0;
}

// A node of the graph has one shape for each result, whichever way a run takes.
bool keeps_shapes(const graph::Graph& graph, const std::vector<graph::ValueId>& a,
                  const std::vector<graph::ValueId>& b) {
  return a.size() != b.size() || std::ranges::equal(a, b, [&](graph::ValueId x, graph::ValueId y) {
           return graph.values[x].type.shape == graph.values[y].type.shape;
         });
}

bool inlines(const LayerLowering& layer, std::string_view first, std::string_view second) {
  const Context& context = layer.scope().context();
  return context.inlines(layer.option(first)) || context.inlines(layer.option(second));
}

void lower_composite(LayerLowering& layer) {
  set_results(layer, layer.scope().call_inline(layer.option("decomposition_subgraph_index"),
                                               arguments_from(layer, 0)));
}

void lower_if(LayerLowering& layer) {
  constexpr std::string_view kThen = "then_subgraph_index", kElse = "else_subgraph_index";
  if (inlines(layer, kThen, kElse)) {
    const int64_t branch =
        layer.option(holds(layer, {layer.scope().passed(layer.input_index(0))}) ? kThen : kElse);
    return set_results(layer, layer.scope().call_inline(branch, arguments_from(layer, 1)));
  }
  graph::Node node = calling(layer, Op::kCondIf, 1, {kThen, kElse});
  const graph::Graph& graph = layer.builder().graph();
  if (!keeps_shapes(graph, graph.subgraphs[node.subgraphs[0]].outputs,
                    graph.subgraphs[node.subgraphs[1]].outputs))
    throw NeedsInlining({layer.option(kThen)});
  node.inputs.insert(node.inputs.begin(), layer.input().value.id());
  add_call(layer, std::move(node));
}

void lower_while(LayerLowering& layer) {
  constexpr std::string_view kCondition = "cond_subgraph_index", kBody = "body_subgraph_index";
  Scope& scope = layer.scope();
  if (inlines(layer, kCondition, kBody)) {
    Values values = arguments_from(layer, 0);
    while (holds(layer, scope.call_inline(layer.option(kCondition), values)))
      values = scope.call_inline(layer.option(kBody), values);
    return set_results(layer, values);
  }
  graph::Node node = calling(layer, Op::kWhileLoop, 0, {kCondition, kBody});
  const graph::Graph& graph = layer.builder().graph();
  if (!keeps_shapes(graph, node.inputs, graph.subgraphs[node.subgraphs[1]].outputs))
    throw NeedsInlining({layer.option(kBody)});
  add_call(layer, std::move(node));
  // A handle leaves a loop as it went in.
  for (size_t i = 0; i < layer.op().outputs.size(); ++i) {
    const int index = layer.output_index(i);
    if (scope.tensor(index).is_resource)
      scope.set_handle(index, scope.handle(layer.input_index(i)));
  }
}

// Makes initial values of a subgraph that only writes constants. Returns false for any other.
bool fold_into_variables(graph::Graph& graph, int subgraph) {
  const std::vector<graph::Node>& nodes = graph.subgraphs[subgraph].nodes;
  const auto writes_constant = [&](const graph::Node& node) {
    return node.op == Op::kVariableWrite && graph.values[node.inputs[0]].is_constant();
  };
  if (!std::all_of(nodes.begin(), nodes.end(), writes_constant)) return false;
  for (const graph::Node& node : nodes) {
    graph.variables[node.attributes.get(attr::kVariable)].initial =
        graph.values[node.inputs[0]].data;
  }
  return true;
}

void lower_call_once(LayerLowering& layer) {
  Scope& scope = layer.scope();
  Context& context = scope.context();
  graph::Graph& graph = context.graph();
  const bool comes_first = graph.layers.size() == 1;
  const int initializer = context.lower_subgraph(layer.option("init_subgraph_index"), {});
  if (comes_first && fold_into_variables(graph, initializer)) return;

  // The flag is an int8, since TOSA has no variables of bool.
  const int done = context.variable(fmt::format("subgraph {} has run", initializer));
  context.settle_variable(done, {.dtype = DType::kInt8}, {});
  const Expr flag = scope.read_variable(done);
  const auto nothing = static_cast<int>(graph.subgraphs.size());
  graph.subgraphs.push_back({"nothing"});
  layer.builder().add(
      {Op::kCondIf, {flag.cast(DType::kBool).id()}, {}, {}, {nothing, initializer}});
  scope.write_variable(done, flag.like(1));
}

void lower_var_handle(LayerLowering& layer) {
  const auto text = [&](std::string_view name) {
    return layer.op().options.find(name) != nullptr ? layer.op().options.text(name) : std::string();
  };
  expect(layer.output().tensor().is_resource, "its output must be a resource");
  const std::string container = text("container"), name = text("shared_name");
  layer.scope().set_handle(
      layer.output_index(0),
      layer.scope().context().variable(container.empty() ? name : container + "::" + name));
}

void lower_read_variable(LayerLowering& layer) {
  Scope& scope = layer.scope();
  const int variable = scope.handle(layer.input_index(0));
  const Tensor& output = layer.output().tensor();
  scope.context().settle_variable(variable, output, output.shape);
  scope.set_bits(layer.output_index(0), scope.read_variable(variable));
}

void lower_assign_variable(LayerLowering& layer) {
  Scope& scope = layer.scope();
  const int variable = scope.handle(layer.input_index(0)), source = layer.input_index(1);
  scope.context().settle_variable(variable, scope.tensor(source), scope.bits(source).shape());
  scope.write_variable(variable, scope.bits(source));
}

}  // namespace

std::vector<Builtin> control_flow_builtins() {
  return {
      {"IF", lower_if},
      {"WHILE", lower_while},
      {"STABLEHLO_COMPOSITE", lower_composite, kAllTypes},
      {"CALL_ONCE", lower_call_once},
      {"VAR_HANDLE", lower_var_handle},
      {"READ_VARIABLE", lower_read_variable},
      {"ASSIGN_VARIABLE", lower_assign_variable},
  };
}

}  // namespace assay::formats::tflite
