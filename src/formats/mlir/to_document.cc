#include <algorithm>
#include <unordered_set>

#include "base/fail.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/mlir/block_draft.h"
#include "formats/mlir/elements.h"
#include "formats/mlir/locations.h"
#include "formats/mlir/operators.h"
#include "formats/mlir/program.h"
#include "graph/elements.h"
#include "graph/graph.h"
#include "graph/limits.h"

namespace assay::formats::mlir {
namespace {

using Kind = Attribute::Kind;
using tosa::TensorEntry;
using Tensors = std::vector<TensorRef>;

// What the values of one call of a function stand for.
using Frame = std::unordered_map<const Value*, TensorRef>;

TensorEntry tensor_of(const Type& type) {
  if (!type.dtype || type.dtype == DType::kFloat64)
    fail<UnsupportedError>("TOSA has no type {}", quote(type.name));
  if (type.kind == Type::Kind::kElement)
    fail<UnsupportedError>("TOSA takes tensors, and no plain {}", quote(type.name));
  return {"", *type.dtype, type.shape, !type.ranked, type.block_scaled};
}

bool has_type(const TensorEntry& tensor, const Type& type) {
  return type.dtype == tensor.dtype && type.shape == tensor.shape && type.ranked != tensor.unranked;
}

std::string_view symbol_in(const Operation& op, std::string_view name) {
  const Attribute* symbol = find(op.attributes, name, Kind::kText);
  if (symbol == nullptr) fail<GraphError>("it must have the attribute {}", name);
  return symbol->text;
}

void expect_count(std::string_view what, size_t count, size_t wanted) {
  if (count != wanted) fail<GraphError>("it must have {} {}, but has {}", wanted, what, count);
}

std::string describe(const Operation& op) {
  std::string text = printable(op.name);
  if (!op.results.empty() && !op.results[0]->name.empty()) text += " " + op.results[0]->name;
  return text + graph::at_location(location_text(op.location));
}

class Converter {
 public:
  Converter(const Program& program, const Limits& limits)
      : program_(program), limits_(limits), budget_(kGrowth * program.file_bytes() + (4 << 20)) {}

  tosa::Document run(std::string_view name) {
    const Operation& function = program_.function(name);
    document_.blocks.emplace_back();
    BlockDraft main(nullptr);
    Frame frame;
    fill(main, frame, function.regions[0]);
    const std::vector<std::string> inputs = input_names(function), outputs = output_names(function);
    for (size_t i = 0; i < inputs.size(); ++i) main.tensor(main.inputs[i]).name = inputs[i];
    expect_count("results", main.outputs.size(), outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) main.tensor(main.outputs[i]).name = outputs[i];
    document_.blocks[0] = std::move(main).finish("main");
    return std::move(document_);
  }

 private:
  static constexpr size_t kGrowth = 256;

  // Calls and shared attributes let a small file describe an enormous graph.
  void spend(size_t bytes) {
    if (bytes > budget_) {
      fail<LimitError>("with its calls inlined, the graph exceeds the limit of {} times the file",
                       kGrowth);
    }
    budget_ -= bytes;
  }

  int add_tensor(BlockDraft& block, TensorEntry tensor) {
    spend(32 + tensor.name.size() + 8 * tensor.shape.size());
    return block.add(std::move(tensor));
  }

  int define(BlockDraft& block, Frame& frame, const Value* value) {
    TensorEntry tensor = tensor_of(*value->type);
    tensor.name = value->name.empty() ? block.next_name() : value->name;
    const int index = add_tensor(block, std::move(tensor));
    frame[value] = {&block, index};
    return index;
  }

  // Each output is a tensor of its own.
  void fill(BlockDraft& block, Frame& frame, const Region& region) {
    for (const Value* argument : region.arguments) {
      TensorEntry tensor = tensor_of(*argument->type);
      tensor.name =
          argument->name.empty() ? fmt::format("%arg{}", block.inputs.size()) : argument->name;
      block.inputs.push_back(add_tensor(block, std::move(tensor)));
      frame[argument] = {&block, block.inputs.back()};
    }
    std::unordered_set<int> taken(block.inputs.begin(), block.inputs.end());
    for (const TensorRef result : add_operations(block, frame, region)) {
      const int index = block.local(result);
      const bool is_free = result.block == &block && taken.insert(index).second;
      block.outputs.push_back(is_free ? index : copy(block, index));
    }
  }

  int copy(BlockDraft& block, int index) {
    TensorEntry tensor = block.tensor(index);
    tensor.data = tensor.scale_data = {};
    const int result = add_tensor(block, std::move(tensor));
    block.add({std::string(name_of(Op::kIdentity))}, {index}, {result});
    return result;
  }

  Tensors operands_of(const Frame& frame, const Operation& op) {
    spend(64 + 16 * (op.operands.size() + op.attributes.size()));
    Tensors operands;
    for (const Value* value : op.operands) {
      const auto found = frame.find(value);
      if (found == frame.end()) fail<GraphError>("an operand must be defined before its use");
      operands.push_back(found->second);
    }
    return operands;
  }

  // Returns what the region yields.
  Tensors add_operations(BlockDraft& block, Frame& frame, const Region& region) {
    const Deeper level(depth_);
    for (const Operation& op : region.operations) {
      const Tensors operands = operands_of(frame, op);
      if (op.name == "func.return" || op.name == "tosa.yield") return operands;
      if (op.name == "func.call") {
        inline_call(block, frame, op, operands);
      } else if (!op.regions.empty()) {
        add_control_flow(block, frame, op, operands);
      } else if (op.name != "tosa.variable") {
        try {
          add_plain(block, frame, op, operands);
        } catch (const Error&) {
          rethrow_in(describe(op));
        }
      }
    }
    return {};
  }

  void inline_call(BlockDraft& block, Frame& frame, const Operation& op, const Tensors& operands) {
    const std::string_view name = symbol_in(op, "callee");
    const Region& body = program_.function(name).regions[0];
    if (!open_calls_.insert(name).second)
      fail<UnsupportedError>("function {} calls itself", quote(name));
    const std::string context = describe(op);
    in_context(context, [&] { expect_count("operands", operands.size(), body.arguments.size()); });
    Frame inner;
    for (size_t i = 0; i < operands.size(); ++i) inner[body.arguments[i]] = operands[i];
    const Tensors results = add_operations(block, inner, body);
    in_context(context, [&] { expect_count("results", op.results.size(), results.size()); });
    for (size_t i = 0; i < results.size(); ++i) frame[op.results[i]] = results[i];
    open_calls_.erase(name);
  }

  tosa::OperatorEntry located_entry(const Operation& op) {
    tosa::OperatorEntry entry = entry_of(op);
    entry.location = location_text(op.location);
    spend(entry.location.size() / 4);
    for (const Fields::Entry& field : entry.attributes.all()) {
      if (const auto* text = std::get_if<std::string>(&field.value)) spend(text->size());
      if (const auto* list = std::get_if<Shape>(&field.value)) spend(8 * list->size());
    }
    return entry;
  }

  static std::vector<int> locals(BlockDraft& block, const Tensors& tensors) {
    std::vector<int> indices;
    indices.reserve(tensors.size());
    for (const TensorRef tensor : tensors) indices.push_back(block.local(tensor));
    return indices;
  }

  std::vector<int> define_results(BlockDraft& block, Frame& frame, const Operation& op) {
    std::vector<int> indices;
    indices.reserve(op.results.size());
    for (const Value* value : op.results) indices.push_back(define(block, frame, value));
    return indices;
  }

  void add_plain(BlockDraft& block, Frame& frame, const Operation& op, const Tensors& operands) {
    std::vector<int> inputs = locals(block, operands);
    if (op.name == "builtin.unrealized_conversion_cast" || op.name == "tensor.cast") {
      expect_count("operands", inputs.size(), 1);
      expect_count("results", op.results.size(), 1);
      if (has_type(block.tensor(inputs[0]), *op.results[0]->type)) {
        frame[op.results[0]] = operands[0];
        return;
      }
      return block.add({std::string(name_of(Op::kIdentity))}, inputs,
                       define_results(block, frame, op));
    }
    tosa::OperatorEntry entry = located_entry(op);
    std::vector<int> outputs = define_results(block, frame, op);
    if (entry.op == name_of(Op::kConst) || entry.op == name_of(Op::kConstShape)) {
      expect_count("results", outputs.size(), 1);
      take_values(find(op.attributes, "values"), block.tensor(outputs[0]));
    }
    if (entry.op == name_of(Op::kVariableRead)) inputs.push_back(variable(block, op));
    if (entry.op == name_of(Op::kVariableWrite)) outputs.push_back(variable(block, op));
    block.add(std::move(entry), std::move(inputs), std::move(outputs));
  }

  // TOSA's blocks see only their inputs, so what a region takes from outside becomes an operand.
  void add_control_flow(BlockDraft& block, Frame& frame, const Operation& op,
                        const Tensors& operands) {
    tosa::OperatorEntry entry = located_entry(op);
    const bool is_loop = entry.op == name_of(Op::kWhileLoop);
    in_context(describe(op), [&] {
      expect_count("regions", op.regions.size(),
                   is_loop || entry.op == name_of(Op::kCondIf) ? 2 : 0);
    });
    std::array inner = {BlockDraft(&block), BlockDraft(&block)};
    for (size_t i = 0; i < 2; ++i) fill(inner[i], frame, op.regions[i]);
    for (const int outer : inner[1].captured) inner[0].stand_in(outer);
    std::vector<int> inputs = locals(block, operands), outputs = define_results(block, frame, op);
    for (const int outer : inner[0].captured) {
      spend(256);
      inputs.push_back(outer);
      for (BlockDraft& region : inner) region.inputs.push_back(region.stand_in(outer));
      if (!is_loop) continue;
      inner[1].outputs.push_back(copy(inner[1], inner[1].inputs.back()));
      outputs.push_back(add_tensor(block, block.tensor(outer)));
    }
    const std::array roles = {is_loop ? "cond" : "then", is_loop ? "body" : "else"};
    for (size_t i = 0; i < 2; ++i) {
      const std::string name = fmt::format("{}-{}", roles[i], document_.blocks.size());
      entry.attributes.set(fmt::format("{}_graph", roles[i]), name);
      document_.blocks.push_back(std::move(inner[i]).finish(name));
      forget(frame, op.regions[i]);
    }
    block.add(std::move(entry), std::move(inputs), std::move(outputs));
  }

  static void forget(Frame& frame, const Region& region) {
    for (const Value* argument : region.arguments) frame.erase(argument);
    for (const Operation& op : region.operations) {
      for (const Value* result : op.results) frame.erase(result);
    }
  }

  int variable(BlockDraft& block, const Operation& access) {
    const std::string_view name = symbol_in(access, "name");
    const Dictionary& declared = program_.variable(name).attributes;
    if (const auto found = block.variables.find(name); found != block.variables.end())
      return found->second;
    const Attribute* initial = find(declared, "initial_value");
    const Attribute* typed = initial != nullptr ? initial : find(declared, "type");
    if (typed == nullptr || typed->type == nullptr)
      fail<GraphError>("the variable {} must have a type", quote(name));
    Type type = *typed->type;
    if (const Attribute* sizes = find(declared, "var_shape");
        sizes != nullptr && initial == nullptr) {
      TensorEntry shape{.dtype = DType::kShape, .unranked = true};
      take_values(sizes, shape);
      type = tensor_type(type, {shape.data.as<int64_t>().begin(), shape.data.as<int64_t>().end()});
    }
    TensorEntry tensor = tensor_of(type);
    if (initial != nullptr) take_values(initial, tensor);
    tensor.name = tensor.variable_name = name;
    tensor.variable = true;
    return block.variables[name] = add_tensor(block, std::move(tensor));
  }

  void take_values(const Attribute* values, TensorEntry& tensor) {
    if (values == nullptr || (values->kind != Kind::kElements && values->kind != Kind::kResource))
      fail<UnsupportedError>("its values must be dense<...> or dense_resource<...>");
    const TensorEntry held = tensor_of(*values->type);
    const graph::TensorType type{graph::as_signed(held.dtype), held.shape, held.block_scaled};
    if (held.unranked || graph::has_unknown_dimension(held.shape) ||
        type.dtype != graph::as_signed(tensor.dtype) ||
        !(tensor.unranked || graph::matches(tensor.shape, held.shape))) {
      fail<GraphError>("its values, {}, must have its type, {} {}", to_string(type),
                       name_of(tensor.dtype), graph::to_string(tensor.shape));
    }
    Bytes& data = constants_[values];
    if (!data) {
      const Bytes& raw =
          values->kind == Kind::kResource ? program_.resource(values->text) : values->data;
      graph::check_size("its constant", type, limits_);
      hold(type.bytes() - std::min(type.bytes(), raw.size()));
      data = packed_elements(type.dtype, type.size(), raw);
    }
    tensor.shape = held.shape;
    tensor.unranked = false;
    tensor.data = data;
    tensor.scale_data = values->type->scales;
  }

  // For what constants take beyond their bytes in the file.
  void hold(size_t bytes) {
    constexpr size_t kAlwaysAvailable = 64 << 20;
    held_ += bytes;
    if (limits_.run_bytes == 0 && held_ < kAlwaysAvailable) return;
    if (most_held_ == 0)
      most_held_ = limits_.run_bytes != 0 ? limits_.run_bytes : available_memory();
    if (std::cmp_greater(held_, most_held_))
      fail<LimitError>("the constants exceed the limit of {} bytes on a run", most_held_);
  }

  const Program& program_;
  const Limits& limits_;
  size_t budget_;
  size_t held_ = 0;
  int64_t most_held_ = 0;
  int depth_ = 0;
  tosa::Document document_{kTosaVersion};
  std::unordered_set<std::string_view> open_calls_;
  std::unordered_map<const Attribute*, Bytes> constants_;
};

}  // namespace

tosa::Document to_document(const Program& program, std::string_view function,
                           const Limits& limits) {
  return Converter(program, limits).run(function);
}

}  // namespace assay::formats::mlir
