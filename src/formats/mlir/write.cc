#include "formats/mlir/write.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/fail.h"
#include "base/text.h"
#include "formats/mlir/attribute_parser.h"
#include "formats/mlir/locations.h"
#include "formats/mlir/operators.h"
#include "formats/tensors/packing.h"
#include "graph/op.h"
#include "graph/tensor_type.h"

namespace assay::formats::mlir {
namespace {

using tosa::Block;
using tosa::OperatorEntry;
using tosa::TensorEntry;
using Names = std::vector<std::string>;

std::string tensor_text(const TensorEntry& tensor, bool with_scales = false) {
  std::string text = tensor.unranked ? "tensor<*x" : "tensor<";
  for (const int64_t size : tensor.unranked ? Shape() : tensor.shape)
    text += size == kUnknownDimension ? "?x" : fmt::format("{}x", size);
  if (!tensor.block_scaled) return fmt::format("{}{}>", text, element_name(tensor.dtype));
  Names scales(with_scales ? tensor.scale_data.size() : 0);
  for (int64_t i = 0; i < std::ssize(scales); ++i)
    scales[i] = literal_of(DType::kFloat8E8M0, tensor.scale_data.data(), i);
  return fmt::format("{}!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{}{}>>", text,
                     element_name(tensor.dtype),
                     scales.empty() ? "" : fmt::format(", {{{}}}", fmt::join(scales, ", ")));
}

std::string type_text(const TensorEntry& tensor) {
  if (tensor.dtype != DType::kShape) return tensor_text(tensor);
  if (tensor.shape.size() != 1 || tensor.shape[0] < 0)
    fail<UnsupportedError>("MLIR cannot hold the shape {}, whose length is unknown",
                           quote(tensor.name));
  return fmt::format("!tosa.shape<{}>", tensor.shape[0]);
}

// A FlatBuffer may hold any text there, which then becomes the name of a location.
std::string location_suffix(const std::string& location) {
  if (location.empty()) return "";
  Module module({});
  Scanner scanner(location);
  try {
    const std::string text = location_text(AttributeParser(scanner, module).optional_location());
    if (scanner.at_end() && !text.empty()) return " " + text;
  } catch (const Error&) {
    scanner.seek(0);
  }
  return " loc(" + string_literal(location) + ")";
}

class Writer {
 public:
  Writer(const tosa::Document& document, Sink sink) : document_(document), sink_(sink) {
    for (const Block& block : document.blocks) {
      blocks_.emplace(block.name, &block);
      budget_ += 64 * block.operators.size();
    }
  }

  void run() {
    sink_("\"builtin.module\"() ({\n");
    std::set<std::string_view> declared;
    for (const Block& block : document_.blocks) {
      for (const TensorEntry& tensor : block.tensors) {
        if (tensor.variable && declared.insert(tensor.variable_name).second) variable(tensor);
      }
    }
    const Block& main = document_.blocks[0];
    const Scope scope = scope_of(main);
    sink_(
        fmt::format("  \"func.func\"() <{{arg_attrs = {}, function_type = {}, res_attrs = {}, "
                    "sym_name = \"main\"}}> (",
                    port_attributes(main.inputs), function_type(scope, main.inputs, main.outputs),
                    port_attributes(main.outputs)));
    region(main, "  ", "func.return");
    sink_(") : () -> ()\n}) : () -> ()\n");
  }

 private:
  struct Named {
    const TensorEntry* tensor = nullptr;
    std::string value;
  };
  using Scope = std::unordered_map<std::string_view, Named>;

  static Scope scope_of(const Block& block) {
    Scope scope;
    for (const TensorEntry& tensor : block.tensors) scope[tensor.name] = {&tensor};
    return scope;
  }

  static std::string port_attributes(const Names& names) {
    Names texts;
    for (const std::string& name : names)
      texts.push_back("{tosa.tensor_name = " + string_literal(name) + "}");
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }

  static std::string function_type(const Scope& scope, const Names& inputs, const Names& outputs) {
    const auto types = [&](const Names& names) {
      Names texts;
      for (const std::string& name : names) texts.push_back(type_text(*scope.at(name).tensor));
      return fmt::to_string(fmt::join(texts, ", "));
    };
    return outputs.size() == 1 ? fmt::format("({}) -> {}", types(inputs), types(outputs))
                               : fmt::format("({}) -> ({})", types(inputs), types(outputs));
  }

  void variable(const TensorEntry& tensor) {
    sink_("  \"tosa.variable\"() <{");
    if (tensor.data) {
      sink_("initial_value = ");
      elements(tensor);
      sink_(", ");
    }
    sink_(fmt::format(
        "sym_name = {}, type = {}, var_shape = dense<{}> : tensor<{}xindex>}}> : () -> ()\n",
        string_literal(tensor.variable_name), element_name(tensor.dtype),
        tensor.shape.empty() ? "" : fmt::format("{}", tensor.shape), tensor.shape.size()));
  }

  void region(const Block& block, const std::string& indent, std::string_view terminator) {
    const Deeper level(depth_);
    Scope scope = scope_of(block);
    Names arguments;
    for (const std::string& name : block.inputs) {
      Named& input = scope.at(name);
      input.value = fmt::format("%arg{}", arguments_++);
      arguments.push_back(input.value + ": " + type_text(*input.tensor));
    }
    sink_(arguments.empty() ? "{\n"
                            : fmt::format("{{\n{}^bb0({}):\n", indent, fmt::join(arguments, ", ")));
    for (const OperatorEntry& entry : block.operators) operation(entry, scope, indent + "  ");
    sink_(indent + "  ");
    call(terminator, scope, block.outputs);
    sink_(fmt::format(" : {}\n{}}}", function_type(scope, block.outputs, {}), indent));
  }

  void call(std::string_view name, const Scope& scope, const Names& operands) {
    Names values;
    for (const std::string& operand : operands) values.push_back(scope.at(operand).value);
    sink_(fmt::format("\"{}\"({})", name, fmt::join(values, ", ")));
  }

  void operation(const OperatorEntry& entry, Scope& scope, const std::string& indent) {
    // A block that several operators call is written out for each.
    if (budget_-- == 0)
      fail<LimitError>("its blocks are called too often to be written as regions");
    const auto is = [&](Op op) { return entry.op == name_of(op); };
    const Names inputs = is(Op::kVariableRead) ? Names() : entry.inputs;
    const Names outputs = is(Op::kVariableWrite) ? Names() : entry.outputs;
    const std::string result = outputs.empty() ? "" : fmt::format("%{}", results_++);
    for (size_t i = 0; i < outputs.size(); ++i)
      scope.at(outputs[i]).value = outputs.size() == 1 ? result : fmt::format("{}#{}", result, i);
    sink_(indent + result + (outputs.size() > 1 ? fmt::format(":{}", outputs.size()) : "") +
          (outputs.empty() ? "" : " = "));
    call("tosa." + lower_case(entry.op), scope, inputs);
    if (is(Op::kCondIf) || is(Op::kWhileLoop)) {
      for (size_t i = 0; i < 2; ++i) {
        sink_(i == 0 ? " (" : ", ");
        const std::array roles = {"then_graph", "else_graph", "cond_graph", "body_graph"};
        region(*blocks_.at(entry.attributes.text(roles[is(Op::kCondIf) ? i : i + 2])), indent,
               "tosa.yield");
      }
      sink_(")");
    } else if (is(Op::kConst) || is(Op::kConstShape)) {
      sink_(" <{values = ");
      elements(*scope.at(outputs[0]).tensor);
      sink_("}>");
    } else if (is(Op::kVariableRead) || is(Op::kVariableWrite)) {
      const std::string& name = (is(Op::kVariableRead) ? entry.inputs : entry.outputs)[0];
      sink_(" <{name = " + string_literal(scope.at(name).tensor->variable_name) + "}>");
    } else {
      const Names texts =
          attribute_texts(entry, inputs.empty() ? DType() : scope.at(inputs[0]).tensor->dtype);
      if (!texts.empty()) sink_(fmt::format(" <{{{}}}>", fmt::join(texts, ", ")));
    }
    sink_(" : " + function_type(scope, inputs, outputs) + location_suffix(entry.location) + "\n");
  }

  void elements(const TensorEntry& tensor) {
    constexpr int64_t kMostListed = 16;
    const DType dtype = tensor.dtype;
    const int64_t count = graph::element_count(tensor.shape);
    const Bytes values = unpack(dtype, count, tensor.data);
    // Only LLVM 24 has these, and it wants the type first.
    if (tensor.block_scaled || dtype == DType::kMxInt8) {
      sink_("dense<" + tensor_text(tensor, true) + " : ");
      list(tensor.shape, dtype, values, 0,
           fmt::format(" : {}", dtype == DType::kMxInt8 ? "i8" : element_name(dtype)));
      return sink_(">");
    }
    sink_("dense<");
    const std::string_view bytes = values.text();
    if (count > 0 && bytes.starts_with(bytes.substr(size_of(dtype)))) {
      sink_(literal_of(dtype, values.data(), 0));
    } else if (count > kMostListed && dtype != DType::kBool) {
      // Versions of LLVM differ in how such a string holds booleans.
      hexadecimal(bits_of(dtype) < 8 ? values : tensor.data, bits_of(dtype));
    } else if (count > 0) {
      list(tensor.shape, dtype, values, 0, "");
    }
    sink_("> : " + tensor_text(tensor));
  }

  void list(std::span<const int64_t> shape, DType dtype, const Bytes& values, int64_t index,
            const std::string& suffix) {
    if (shape.empty()) return sink_(literal_of(dtype, values.data(), index) + suffix);
    sink_("[");
    for (int64_t i = 0; i < shape[0]; ++i) {
      if (i > 0) sink_(", ");
      list(shape.subspan(1), dtype, values, index * shape[0] + i, suffix);
    }
    sink_("]");
  }

  void hexadecimal(const Bytes& raw, int bits) {
    constexpr size_t kPiece = 1 << 16;
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    const unsigned mask = (1U << std::min(bits, 8)) - 1;
    sink_("\"0x");
    std::string text;
    for (size_t start = 0; start < raw.size(); start += kPiece) {
      text.resize(2 * std::min(kPiece, raw.size() - start));
      for (size_t i = 0; 2 * i < text.size(); ++i) {
        const unsigned byte = raw.as<uint8_t>()[start + i] & mask;
        text[2 * i] = kDigits[byte >> 4];
        text[2 * i + 1] = kDigits[byte & 15];
      }
      sink_(text);
    }
    sink_("\"");
  }

  const tosa::Document& document_;
  Sink sink_;
  std::unordered_map<std::string_view, const Block*> blocks_;
  size_t budget_ = 1 << 16;
  int depth_ = 0;
  int arguments_ = 0;
  int results_ = 0;
};

}  // namespace

void write_text(const tosa::Document& document, Sink sink) { Writer(document, sink).run(); }

}  // namespace assay::formats::mlir
