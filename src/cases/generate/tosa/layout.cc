// Operators that move elements, and those for control flow and state.
#include <algorithm>
#include <numeric>

#include "cases/generate/tosa/draft.h"

namespace assay::cases::tosa {
namespace {

using enum DType;

int identity(Draft& d, int x) { return d.apply({x}, d.type()); }

int any_constant(Draft& d) { return d.constant("values", d.type(), d.any_shape(0, 6)); }

int as_output(Draft& d, int x) { return d.graph().main().outputs.emplace_back(x); }

int concat(Draft& d, int x) {
  Shape shape = d.shape(x);
  std::vector<int> parts = {x};
  const int64_t axis = d.is_graph ? 3 : d.axis(shape);
  if (d.is_graph) {
    const int y = d.history[d.pattern_start];
    expect_fit(shape[3] <= 32, "the graph has grown enough");
    parts.push_back(d.shape(y) == shape && d.dtype(y) == d.type() ? y : x);
  }
  for (int64_t i = d.is_graph ? 0 : d.draws().between("more inputs", 0, 3); i > 0; --i) {
    const std::string name = fmt::format("input {}", parts.size());
    shape[axis] = 1;
    shape[axis] = d.draws().size("length of " + name, graph::element_count(shape));
    parts.push_back(d.input(name, d.type(), shape));
  }
  return d.apply(parts, d.type(), {{attr::kAxis, axis}});
}

int pad(Draft& d, int x) {
  const Domain domain = d.is_graph ? Domain::within(3) : Domain::of(d.type());
  return d.apply({x, d.sizes(d.padding(d.shape(x), [](int64_t) { return 3; })),
                  d.constant("pad_const", d.type(), {1}, domain)},
                 d.type());
}

int reshape(Draft& d, int x) { return d.apply({x, d.sizes(d.reshaped(d.shape(x), 6))}, d.type()); }

int reverse(Draft& d, int x) { return d.apply({x}, d.type(), {{attr::kAxis, d.axis(d.shape(x))}}); }

int slice(Draft& d, int x) {
  const Part part = d.part_of(d.shape(x));
  return d.apply({x, d.sizes(part.start), d.sizes(part.size)}, d.type());
}

int tile(Draft& d, int x) {
  return d.apply({x, d.sizes(d.multiples(std::ssize(d.shape(x))))}, d.type());
}

int transpose(Draft& d, int x) {
  return d.apply({x}, d.type(), {{attr::kPerms, d.permutation(std::ssize(d.shape(x)))}});
}

int table_of_rows(Draft& d) {
  Shape shape = d.draws().sizes({"rows", "channels"});
  shape.insert(shape.begin(), d.draws().batch());
  return d.input("input", d.type(), shape);
}

int gather(Draft& d, int x) {
  const Shape in = d.shape(x), shape = {in[0], d.draws().size("indices", in[0] * in[2])};
  return d.apply({x, d.input("indices", kInt32, shape, Domain{0, static_cast<double>(in[1] - 1)})},
                 d.type());
}

// No row may be written twice.
int scatter(Draft& d, int x) {
  const Shape in = d.shape(x);
  const int64_t count = d.draws().between("indices", 1, std::min<int64_t>(in[1], 20));
  Random random = d.draws().data("indices");
  std::vector<int32_t> indices, rows(in[1]);
  std::iota(rows.begin(), rows.end(), 0);
  for (int64_t i = 0; i < in[0] * count; ++i) {
    std::swap(rows[i % count], rows[random.between(i % count, in[1] - 1)]);
    indices.push_back(rows[i % count]);
  }
  return d.apply({x, d.builder().constant({kInt32, Shape{in[0], count}, indices.data()}),
                  d.input("updates", d.type(), {in[0], count, in[2]})},
                 d.type());
}

int carried(Draft& d) { return d.input("input", d.type(), d.any_shape(1, 4)); }

// A subgraph with an input like each of `operands`.
template <class Body>
int subgraph(Draft& d, const std::string& name, const std::vector<int>& operands,
             const Body& body) {
  const int index = static_cast<int>(d.graph().subgraphs.size());
  d.graph().subgraphs.push_back({name});
  ops::Builder builder = d.builder(index);
  std::vector<int> inputs;
  inputs.reserve(operands.size());
  for (const int operand : operands)
    inputs.push_back(builder.input(name + "-in", d.dtype(operand), d.shape(operand)));
  for (const int output : body(builder, inputs)) builder.output(name + "-out", output);
  return index;
}

int call(Draft& d, graph::Node node, const std::vector<int>& like) {
  for (const int value : like) node.outputs.push_back(d.builder().result(d.dtype(value)));
  d.builder().add(node);
  return node.outputs[0];
}

int reversed(ops::Builder& builder, int x) {
  return builder.add(Op::kReverse, {x}, builder.dtype(x), {{attr::kAxis, int64_t{0}}});
}

int conditional(Draft& d, int x) {
  const int y = d.input("second input", d.type(), d.shape(x)),
            condition = d.input("condition", kBool, {});
  const auto branch = [&](const std::string& name, size_t taken) {
    return subgraph(d, name, {x, y}, [&](ops::Builder& builder, const std::vector<int>& inputs) {
      return std::vector{reversed(builder, inputs[taken])};
    });
  };
  return call(d, {Op::kCondIf, {condition, x, y}, {}, {}, {branch("then", 0), branch("else", 1)}},
              {x});
}

// It reverses a tensor until a counter reaches 3.
int loop(Draft& d, int x) {
  const std::vector<int> operands = {d.input("counter", kInt32, {}, Domain{0, 4}), x};
  const int condition =
      subgraph(d, "condition", operands, [](ops::Builder& builder, const std::vector<int>& inputs) {
        return std::vector{
            builder.add(Op::kGreater, {builder.integer(kInt32, 3, 0), inputs[0]}, kBool)};
      });
  const int body =
      subgraph(d, "body", operands, [](ops::Builder& builder, const std::vector<int>& inputs) {
        return std::vector{
            builder.add(Op::kAdd, {inputs[0], builder.integer(kInt32, 1, 0)}, kInt32),
            reversed(builder, inputs[1])};
      });
  return call(d, {Op::kWhileLoop, operands, {}, {}, {condition, body}}, operands);
}

int stateful(Draft& d) {
  d.has_state();
  return carried(d);
}

// It gives what the variable held, and what it holds once the input is written.
int variable(Draft& d, int x) {
  const int first = d.constant("first value", d.type(), d.shape(x));
  d.graph().variables.push_back({"state", d.graph().values[x].type, d.graph().values[first].data});
  const graph::Attributes which = {{attr::kVariable, int64_t{0}}};
  as_output(d, d.builder().add(Op::kVariableRead, {}, d.type(), which));
  d.builder().add({Op::kVariableWrite, {x}, {}, which});
  return as_output(d, d.builder().add(Op::kVariableRead, {}, d.type(), which));
}

}  // namespace

std::vector<Sampler> layout_samplers() {
  constexpr std::string_view kCarried = "bool int8 int16 int32 float16 bfloat16 float32";
  constexpr std::string_view kStored = "int8 float16 float32";
  return {
      {"CONST", "", any_constant, as_output},
      {"CONST_SHAPE", "int8", any_tensor,
       [](Draft& d, int x) { return d.op = "RESHAPE", reshape(d, x); }},
      {"IDENTITY", "", any_tensor, identity, kChains},
      {"CONCAT", "", any_tensor, concat, kChains},
      {"PAD", "", any_tensor, pad, kChains},
      {"RESHAPE", "", any_tensor, reshape, kChains},
      {"REVERSE", "", any_tensor, reverse, kChains},
      {"SLICE", "", any_tensor, slice, kChains},
      {"TILE", "", any_tensor, tile},
      {"TRANSPOSE", "", any_tensor, transpose, kChains, 2},
      {"GATHER", "", table_of_rows, gather},
      {"SCATTER", "", table_of_rows, scatter},
      {"COND_IF", kCarried, carried, conditional},
      {"WHILE_LOOP", kCarried, carried, loop},
      {"VARIABLE_READ", kStored, stateful, variable},
      {"VARIABLE_WRITE", kStored, stateful, variable},
  };
}

}  // namespace assay::cases::tosa
