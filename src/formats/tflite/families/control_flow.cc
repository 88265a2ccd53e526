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

void lower_if(LayerLowering& layer) {
  graph::Node node = calling(layer, Op::kCondIf, 1, {"then_subgraph_index", "else_subgraph_index"});
  node.inputs.insert(node.inputs.begin(), layer.input().value.id());
  add_call(layer, std::move(node));
}

void lower_while(LayerLowering& layer) {
  add_call(layer,
           calling(layer, Op::kWhileLoop, 0, {"cond_subgraph_index", "body_subgraph_index"}));
  // A handle leaves a loop as it went in.
  Scope& scope = layer.scope();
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
      {"CALL_ONCE", lower_call_once},
      {"VAR_HANDLE", lower_var_handle},
      {"READ_VARIABLE", lower_read_variable},
      {"ASSIGN_VARIABLE", lower_assign_variable},
  };
}

}  // namespace assay::formats::tflite
