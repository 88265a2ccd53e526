#include "formats/tflite/scope.h"

#include <algorithm>
#include "base/fail.h"
#include "base/text.h"
#include "formats/tflite/builtins.h"
#include "formats/tflite/sparsity.h"
#include "graph/elements.h"
#include "ops/fold.h"

namespace assay::formats::tflite {
namespace {

using graph::kNone;
using graph::ValueId;

// Enough for any computation of shapes, which later layers must know.
constexpr int64_t kMostFoldedElements = 1024;

// Between the bits of a uint8 and the int8 that is 128 lower.
Expr flip_sign(const Expr& value, bool to_unsigned) {
  if (const Bytes data = value.data()) {
    ops::Builder& builder = value.builder();
    const Bytes bytes = derive(builder.graph().store, Recipe("flipped"), {&data, 1}, [&] {
      std::vector<uint8_t> flipped(data.as<uint8_t>().begin(), data.as<uint8_t>().end());
      for (uint8_t& byte : flipped) byte ^= 0x80;
      return Bytes::owning(std::move(flipped));
    });
    return {builder, builder.constant(DType::kInt8, value.shape(), bytes)};
  }
  if (to_unsigned) return value.rescale(DType::kInt8, {.output_zp = 128, .output_unsigned = true});
  return value.rescale(DType::kInt8, {.input_zp = 128, .input_unsigned = true});
}

}  // namespace

Scope::Scope(Context& context, const Subgraph& subgraph, int target, ops::Builder& builder)
    : context_(context),
      subgraph_(subgraph),
      target_(target),
      builder_(builder),
      bindings_(subgraph.tensors.size()) {}

void Scope::lower(const std::vector<Argument>& arguments) {
  target().name = subgraph_.name;
  bind_inputs(arguments);
  for (int index = 0; index < std::ssize(subgraph_.operators); ++index) lower_layer(index);
  for (const int index : subgraph_.outputs) {
    if (tensor(index).is_resource) continue;
    const ValueId value = bits(index).id();
    target().outputs.push_back(value);
  }
}

Scope::Passed Scope::passed(int index) {
  return tensor(index).is_resource ? Passed{.variable = handle(index)} : Passed{bits(index).id()};
}

void Scope::receive(int index, const Passed& value) {
  if (tensor(index).is_resource) return set_handle(index, value.variable);
  expect(value.bits != kNone, "tensor {} is given a resource", quote(tensor(index).name));
  set_bits(index, {builder_, value.bits});
}

std::vector<Scope::Passed> Scope::call_inline(int64_t subgraph,
                                              const std::vector<Passed>& arguments) {
  std::vector<Passed> results;
  context_.enter(subgraph, [&](const Subgraph& callee) {
    expect(arguments.size() == callee.inputs.size(), "subgraph {} has {} inputs, but is given {}",
           subgraph, callee.inputs.size(), arguments.size());
    Scope scope(context_, callee, target_, builder_);
    scope.inlined_ = subgraph;
    for (size_t i = 0; i < arguments.size(); ++i) scope.receive(callee.inputs[i], arguments[i]);
    for (int index = 0; index < std::ssize(callee.operators); ++index) {
      try {
        scope.lower_inline(callee.operators[index]);
      } catch (const Error&) {
        rethrow_in(fmt::format("layer {} ({})", layer_number(static_cast<int>(subgraph), index),
                               callee.operators[index].name));
      }
    }
    for (const int index : callee.outputs) results.push_back(scope.passed(index));
  });
  return results;
}

void Scope::lower_inline(const OperatorEntry& op) {
  const size_t first_node = target().nodes.size();
  StatedParameters derived;
  LayerLowering layer(*this, op, builder_.layer(), derived);
  lower_builtin(layer);
  ops::fold_constants(context_.graph(), target(), first_node, kMostFoldedElements);
}

void Scope::bind_inputs(const std::vector<Argument>& arguments) {
  if (arguments.size() != subgraph_.inputs.size()) {
    fail<GraphError>("subgraph {} has {} inputs, but is given {}", target_, subgraph_.inputs.size(),
                     arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const int index = subgraph_.inputs[i];
    if (tensor(index).is_resource) {
      set_handle(index, arguments[i].variable);
      continue;
    }
    const ValueId value =
        context_.graph().add({.type = {graph::as_signed(tensor(index).dtype), arguments[i].shape}});
    name(value, index);
    target().inputs.push_back(value);
  }
}

void Scope::lower_layer(int index) {
  const OperatorEntry& op = subgraph_.operators[index];
  graph::Graph& graph = context_.graph();
  const size_t position = graph.layers.size(), first_node = target().nodes.size();
  first_new_value_ = static_cast<ValueId>(graph.values.size());
  OperatorEntry entry = op;
  entry.stated = {};
  builder_.begin_layer({.index = index, .op = op.name});
  try {
    if (!op.outputs.empty()) graph.layers[position].name = tensor(op.outputs[0]).name;
    LayerLowering layer(*this, op, position, entry.stated);
    lower_builtin(layer);
    // Also the inputs that it had no use for are listed.
    for (const int input : op.inputs) {
      if (input != kAbsent && tensor(input).data && !tensor(input).is_variable) bits(input);
    }
  } catch (const Error&) {
    rethrow_in(describe(graph.layers[position]));
  }
  ops::fold_constants(graph, target(), first_node, kMostFoldedElements);
  graph.layers[position].details = std::move(entry);
  graph.layers[position].inputs = values_of(op.inputs);
  graph.layers[position].outputs = values_of(op.outputs);
}

std::vector<ValueId> Scope::values_of(const std::vector<int>& indices) const {
  std::vector<ValueId> values;
  for (const int index : indices) {
    const bool exists = index >= 0 && index < std::ssize(bindings_);
    if (exists && bindings_[index].bits != kNone) values.push_back(bindings_[index].bits);
  }
  return values;
}

const Tensor& Scope::tensor(int index) const {
  if (index < 0 || index >= std::ssize(subgraph_.tensors)) {
    fail<GraphError>("tensor number {} is used, but the subgraph has {}", index,
                     subgraph_.tensors.size());
  }
  return subgraph_.tensors[index];
}

void Scope::name(ValueId value, int index) {
  const Tensor& source = tensor(index);
  bindings_[index].bits = value;
  bindings_[index].working = kNone;
  if (inlined_) return;
  const Shape shape = builder_.shape(value);
  // The shapes that files declare for results are sometimes stale or missing.
  const Shape& declared = graph::matches(source.signature, shape) ? source.signature : shape;
  context_.graph().values[value].origin =
      std::make_shared<TensorInfo>(TensorInfo{.name = source.name,
                                              .index = index,
                                              .dtype = source.dtype,
                                              .shape = declared,
                                              .quantization = source.quantization,
                                              .signature_name = source.signature_name});
}

Expr Scope::bits(int index) {
  const Tensor& source = tensor(index);
  if (source.is_resource)
    fail<GraphError>("tensor {} is a resource, and has no elements", quote(source.name));
  if (bindings_[index].bits != kNone) return {builder_, bindings_[index].bits};
  if (source.is_variable) {
    read_state(index, source.shape);
  } else if (source.data || source.sparsity || graph::element_count(source.shape) == 0) {
    Bytes data = source.data ? source.data : Bytes::owning(std::string());
    if (source.sparsity) {
      context_.check_size(source.dtype, source.shape);
      const Recipe recipe("dense", reinterpret_cast<uintptr_t>(source.sparsity.get()));
      data = derive(context_.graph().store, recipe, {&data, 1}, [&] {
        return in_context("tensor " + quote(source.name), [&] { return densify(source); });
      });
    }
    name(builder_.constant(graph::as_signed(source.dtype), source.shape, data), index);
    context_.graph().values[bindings_[index].bits].compressed_bytes = source.compressed_bytes;
  } else {
    fail<GraphError>(
        "tensor {} is used, but is no input or constant, and no earlier layer writes it",
        quote(source.name));
  }
  return {builder_, bindings_[index].bits};
}

Expr Scope::working(int index) {
  Expr value = bits(index);
  if (bindings_[index].working != kNone) return {builder_, bindings_[index].working};
  if (tensor(index).dtype == DType::kUint8) value = flip_sign(value, false);
  if (tensor(index).dtype == DType::kInt4) {
    if (!value.data())
      fail<UnsupportedError>("tensor {} is int4, and so must be a constant",
                             quote(tensor(index).name));
    value = {builder_, builder_.constant(DType::kInt8, value.shape(), value.data())};
  }
  bindings_[index].working = value.id();
  return value;
}

void Scope::expect_type(int index, const Expr& value) const {
  const Tensor& declared = tensor(index);
  if (value.dtype() != graph::as_signed(declared.dtype) || declared.is_resource) {
    fail<GraphError>("its result is {}, but tensor {} is declared as {}", name_of(value.dtype()),
                     quote(declared.name), name_of(declared.dtype));
  }
  context_.check_size(value.dtype(), value.shape());
}

void Scope::set_bits(int index, const Expr& value) {
  expect_type(index, value);
  if (is_running_ != kNone && std::ranges::count(subgraph_.outputs, index) > 0) {
    const int last = own_variable(index, "last output", value.dtype(), value.shape());
    write_variable(last, value);
    return name(read_variable(last).id(), index);
  }
  // Each tensor needs a value of its own.
  const bool is_taken = value.id() < first_new_value_ || context_.graph().values[value.id()].origin;
  if (!is_taken || inlined_) return name(value.id(), index);
  name(value.data() ? builder_.constant(value.dtype(), value.shape(), value.data())
                    : value.apply(Op::kIdentity).id(),
       index);
}

void Scope::set_working(int index, const Expr& value) {
  if (tensor(index).dtype != DType::kUint8) return set_bits(index, value);
  expect_type(index, value);
  set_bits(index, flip_sign(value, true));
  bindings_[index].working = value.id();
}

int Scope::handle(int index) const {
  if (!tensor(index).is_resource || bindings_[index].variable == kNone) {
    fail<GraphError>("tensor {} must be a handle that comes from a VAR_HANDLE",
                     quote(tensor(index).name));
  }
  return bindings_[index].variable;
}

Expr Scope::read_state(int index, const Shape& shape) {
  const Tensor& state = tensor(index);
  if (!state.is_variable)
    fail<GraphError>("tensor {} holds state, and so must be a variable", quote(state.name));
  const int variable = context_.variable(
      fmt::format("{} (tensor {} of subgraph {})", state.name, index, inlined_.value_or(target_)));
  bindings_[index].variable = variable;
  context_.settle_variable(variable, state, shape);
  name(read_variable(variable).id(), index);
  return working(index).reshape(shape);
}

void Scope::write_state(int index, const Expr& value) {
  const int variable = bindings_[index].variable;
  write_variable(variable, value.reshape(context_.graph().variables[variable].type.shape));
}

int Scope::own_variable(int owner, std::string_view role, DType dtype, const Shape& shape,
                        int8_t first_bytes) {
  const int variable =
      context_.variable(fmt::format("{} ({} for tensor {} of subgraph {})", tensor(owner).name,
                                    role, owner, inlined_.value_or(target_)));
  context_.check_size(dtype, shape);
  graph::Variable& own = context_.graph().variables[variable];
  if (!own.initial) {
    own.type = {dtype, shape};
    own.initial = Bytes::owning(std::vector<int8_t>(own.type.bytes(), first_bytes));
  }
  return variable;
}

void Scope::stop_unless(const Expr& condition, int owner) {
  if (target_ != 0 || inlined_) fail<UnsupportedError>("it stops a run from inside a subgraph");
  const Expr goes_on = is_running_ == kNone
                           ? condition
                           : binary(Op::kLogicalAnd, condition, read_variable(is_running_));
  is_running_ = kNone;
  const int variable = own_variable(owner, "is running", DType::kBool, {});
  write_variable(variable, goes_on);
  is_running_ = variable;
}

Expr Scope::read_variable(int variable) {
  const DType dtype = context_.graph().variables[variable].type.dtype;
  return {builder_,
          builder_.add(Op::kVariableRead, {}, dtype, {{attr::kVariable, int64_t{variable}}})};
}

void Scope::write_variable(int variable, const Expr& value) {
  const graph::Variable& written = context_.graph().variables[variable];
  if (builder_.type(value.id()) != written.type) {
    fail<UnsupportedError>("variable {} is {}, and cannot become {}", quote(written.name),
                           to_string(written.type), to_string(builder_.type(value.id())));
  }
  const Expr kept = is_running_ == kNone
                        ? value
                        : select(read_variable(is_running_), value, read_variable(variable));
  builder_.add({Op::kVariableWrite, {kept.id()}, {}, {{attr::kVariable, int64_t{variable}}}});
}

}  // namespace assay::formats::tflite
