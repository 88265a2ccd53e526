#include "base/text.h"
#include "ops/families.h"

namespace assay::ops {
namespace {

using graph::Subgraph;
using graph::TensorType;
using graph::ValueId;
using Values = std::span<const ValueId>;

const Subgraph& callee(const Site& site, size_t index) {
  return site.graph().subgraphs[site.node().subgraphs[index]];
}

const TensorType& type_of(const Site& site, ValueId value) {
  return site.graph().values[value].type;
}

// `ends` are the "inputs" or "outputs" of `subgraph`.
void expect_types(const Check& check, const Subgraph& subgraph, std::string_view what, Values ends,
                  Values expected) {
  check.error_if(ends.size() != expected.size(), "subgraph {} must have {} {}, but has {}",
                 quote(subgraph.name), expected.size(), what, ends.size());
  for (size_t i = 0; i < ends.size(); ++i) {
    const TensorType &actual = type_of(check, ends[i]), &wanted = type_of(check, expected[i]);
    if (actual == wanted) continue;
    check.error_if(true, "number {} of the {} of subgraph {} must be {}, but is {}", i, what,
                   quote(subgraph.name), to_string(wanted), to_string(actual));
  }
}

void infer_outputs(Check& check, Values like) {
  const size_t count = check.node().outputs.size();
  check.error_if(count != like.size(), "there must be {} outputs, but there are {}", like.size(),
                 count);
  for (size_t i = 0; i < count; ++i) {
    const TensorType& type = type_of(check, like[i]);
    check.infer(type.shape, i);
    check.error_if(check.output_type(i) != type, "output {} must be {}, but is {}", i,
                   to_string(type), to_string(check.output_type(i)));
  }
}

void check_condition(const Check& check, const TensorType& type) {
  check.error_if(type.dtype != DType::kBool || type.size() != 1,
                 "the condition must be a single bool, but is {}", to_string(type));
}

void check_if(Check& check) {
  check_condition(check, check.input(0).type());
  infer_outputs(check, callee(check, 0).outputs);
  for (const size_t branch : {0, 1}) {
    const Subgraph& subgraph = callee(check, branch);
    expect_types(check, subgraph, "inputs", subgraph.inputs,
                 Values(check.node().inputs).subspan(1));
    expect_types(check, subgraph, "outputs", subgraph.outputs, check.node().outputs);
  }
}

void run_if(const Call& call) {
  const int branch = call.node().subgraphs[call.input(0).integer(0) != 0 ? 0 : 1];
  // Branches that each take two more can run as long as any loop.
  call.context().count_iteration();
  call.context().call(branch, call.inputs().subspan(1), call.outputs());
}

void check_while(Check& check) {
  const Values carried = check.node().inputs;
  const Subgraph &condition = callee(check, 0), &body = callee(check, 1);
  infer_outputs(check, carried);
  expect_types(check, condition, "inputs", condition.inputs, carried);
  expect_types(check, body, "inputs", body.inputs, carried);
  expect_types(check, body, "outputs", body.outputs, carried);
  check.error_if(condition.outputs.size() != 1, "subgraph {} must have 1 output, but has {}",
                 quote(condition.name), condition.outputs.size());
  check_condition(check, type_of(check, condition.outputs[0]));
}

void run_while(const Call& call) {
  const std::span<const Operand> carried = call.outputs();
  for (size_t i = 0; i < carried.size(); ++i) carried[i].assign(call.input(i));
  std::byte flag{};
  const Operand proceed(type_of(call, callee(call, 0).outputs[0]), &flag);
  while (true) {
    call.context().call(call.node().subgraphs[0], carried, {&proceed, 1});
    if (proceed.integer(0) == 0) return;
    call.context().count_iteration();
    call.context().call(call.node().subgraphs[1], carried, carried);
  }
}

// The attribute is an index into Graph::variables.
int variable_index(const Site& site) {
  return static_cast<int>(site.attributes().get(attr::kVariable));
}

const graph::Variable& variable_of(const Site& site) {
  return site.graph().variables[variable_index(site)];
}

void expect_variable_type(const Check& check, const TensorType& type) {
  const graph::Variable& variable = variable_of(check);
  if (type == variable.type) return;
  check.require(false, "variable {} is {}, but is used as {}", quote(variable.name),
                to_string(variable.type), to_string(type));
}

void check_read(Check& check) {
  const graph::Value& output = check.graph().values[check.node().outputs[0]];
  const Shape& shape = variable_of(check).type.shape;
  if (!output.ranked || graph::matches(output.type.shape, shape)) check.infer(shape);
  expect_variable_type(check, check.output_type());
}

void run_read(const Call& call) {
  if (call.context().read_variable(variable_index(call), call.output())) return;
  call.require(false, "variable {} must be written before it is read",
               quote(variable_of(call).name));
}

void check_write(Check& check) { expect_variable_type(check, check.input(0).type()); }

void run_write(const Call& call) {
  call.context().write_variable(variable_index(call), call.input(0));
}

}  // namespace

std::vector<Operator> control_flow_operators() {
  return {
      {Op::kCondIf,
       "condition: bool, input_list...: any -> output_list...: any",
       {},
       check_if,
       run_if,
       {.needs = "EXT-CONTROLFLOW", .traits = kNeverRounds}},
      {Op::kWhileLoop,
       "input_list...: any -> output_list...: any",
       {},
       check_while,
       run_while,
       {.needs = "EXT-CONTROLFLOW", .traits = kNeverRounds}},
      {Op::kVariableRead,
       "-> output1: any",
       {},
       check_read,
       run_read,
       {.needs = "EXT-VARIABLE",
        .attributes = {attr::kVariable},
        .traits = kEffects | kNeverRounds}},
      {Op::kVariableWrite,
       "input1: any ->",
       {},
       check_write,
       run_write,
       {.needs = "EXT-VARIABLE", .attributes = {attr::kVariable}, .traits = kEffects}},
  };
}

}  // namespace assay::ops
